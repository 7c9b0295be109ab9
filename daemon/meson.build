subdir('calendar')
subdir('core')
subdir('store')
