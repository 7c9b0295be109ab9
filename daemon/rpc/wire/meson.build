rpc_sources += files(
  'encode.c', 'outbox.c', 'params.c', 'parser.c', 'payload.c', 'request.c', 'spool.c')
