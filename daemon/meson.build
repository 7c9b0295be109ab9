subdir('base')
subdir('calendar')
subdir('core')
subdir('record')
subdir('transfer')
subdir('store')
subdir('rpc')
subdir('server')

timerd = executable('timerd', 'main.c', server_sources,
  dependencies: [rpc, store, libevent, libsystemd],
  install: true)
