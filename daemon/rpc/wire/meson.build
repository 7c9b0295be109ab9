rpc_sources += files(
  'encode.c', 'outbox.c', 'params.c', 'request.c', 'spool.c')
