subdir('support')

subdir('unit/proto')
subdir('unit/time')
subdir('unit/core')
subdir('unit/store')
subdir('unit/rpc')
subdir('model')

subdir('integration/daemon')
subdir('integration/store')
subdir('integration/calendar')
subdir('integration/client')
subdir('integration/system')
subdir('integration/recipes')

subdir('fuzz')
subdir('bench')
