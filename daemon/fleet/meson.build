timerd_fleet = executable('timerd-fleet',
  'address.c', 'election.c', 'gate.c', 'lobby.c', 'main.c', 'refusal.c', 'relay.c', 'settings.c',
  'term.c', 'thread.c', 'tls.c', 'wall.c',
  objects: timerd.extract_objects(server_sources),
  implicit_include_directories: false,
  dependencies: [rpc, postgres, libevent, libsystemd, openssl],
  install: true)
