rpc_sources = files(
  'account.c', 'dispatch.c', 'fake_time.c', 'input.c', 'lease.c', 'output.c', 'ownership.c',
  'service.c', 'session.c', 'tenant.c', 'turn.c')
subdir('wire')
subdir('events')
subdir('methods')

rpc_sources += custom_target('openrpc',
  input: '../../proto/openrpc.json',
  output: 'openrpc.c',
  command: [find_program('embed'), 'openrpc_document', '@INPUT@'],
  capture: true)

rpc = declare_dependency(
  dependencies: transfer,
  link_with: static_library('rpc', rpc_sources, dependencies: transfer))
