timerd_fleet = executable('timerd-fleet',
  'acceptor.c', 'address.c', 'election.c', 'inbox.c', 'main.c', 'readiness.c', 'refusal.c',
  'relay.c', 'router.c', 'settings.c', 'tenure.c', 'tls.c',
  objects: timerd.extract_objects(server_sources),
  implicit_include_directories: false,
  dependencies: [rpc, postgres, libevent, libsystemd, openssl],
  install: true)
