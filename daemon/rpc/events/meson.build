rpc_sources += files(
  'lateness.c', 'recent.c', 'replay.c', 'subscriptions.c',
  'topics.c')
