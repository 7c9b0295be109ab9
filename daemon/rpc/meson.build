rpc_sources = files(
  'account.c', 'call.c', 'dispatch.c', 'encode.c', 'history.c', 'lateness.c', 'listing.c',
  'methods.c', 'methods_clock.c', 'methods_daemon.c', 'methods_group.c', 'methods_job.c',
  'methods_list.c', 'methods_set.c', 'methods_subscribe.c', 'methods_timer.c', 'outbox.c',
  'output.c', 'params.c', 'replay.c', 'request.c', 'service.c', 'session.c', 'soonest.c',
  'spool.c', 'subscriptions.c', 'tenant.c', 'turn.c')

rpc_sources += custom_target('openrpc',
  input: '../../proto/openrpc.json',
  output: 'openrpc.c',
  command: [find_program('embed'), 'openrpc_document', '@INPUT@'],
  capture: true)

rpc = declare_dependency(
  dependencies: [core, jansson],
  link_with: static_library('rpc', rpc_sources, dependencies: [core, jansson]))
