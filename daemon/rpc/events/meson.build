rpc_sources += files(
  'audit.c', 'lateness.c', 'recent.c', 'replay.c', 'subscriptions.c', 'topics.c')
