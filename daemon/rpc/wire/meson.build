rpc_sources += files(
  'encode.c', 'flaw.c', 'likeness.c', 'outbox.c', 'params.c', 'request.c', 'spool.c',
  'survey.c')
