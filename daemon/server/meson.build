server_sources = files(
  'alarms.c', 'connection.c', 'endpoint.c', 'listener.c', 'log.c', 'loop.c', 'options.c',
  'process.c', 'zone_watch.c')
