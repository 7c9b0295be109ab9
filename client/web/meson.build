libevent_http = dependency('libevent_extra', version: '>= 2.1')

page_files = files(
  'page/actions.js', 'page/api.js', 'page/cache.js', 'page/dom.js', 'page/format.js',
  'page/icon.svg', 'page/index.html', 'page/lanes.js', 'page/live.js', 'page/main.js',
  'page/overview.js', 'page/queues.js', 'page/route.js', 'page/runs.js', 'page/schedule.js',
  'page/search.js', 'page/status.js', 'page/style.css', 'page/timeline.js', 'page/timer.js',
  'page/timers.js')

web_sources = files('connections.c', 'listener.c', 'server.c')
web_sources += custom_target('page_files.inc', input: page_files, output: 'page_files.inc',
  command: [find_program('embed'), '@INPUT@'], capture: true)
