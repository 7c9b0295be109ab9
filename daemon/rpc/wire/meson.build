rpc_sources += files(
  'encode.c', 'flaw.c', 'outbox.c', 'params.c', 'request.c', 'spool.c')
