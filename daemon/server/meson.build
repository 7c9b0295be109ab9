server_sources = files(
  'accounts.c',
  'alarms.c', 'connection.c', 'endpoint.c', 'instance.c', 'listener.c', 'log.c', 'loop.c',
  'machine.c', 'options.c', 'process.c', 'waking.c', 'zone_watch.c')
