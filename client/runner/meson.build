runner_sources = enabling_sources + files(
  'cgroup.c', 'child.c', 'claim.c', 'descendants.c', 'descriptors.c', 'ensure.c', 'holdings.c',
  'keeper.c', 'launch.c', 'log.c', 'payload.c', 'relay.c', 'run.c', 'scribe.c', 'supervisor.c',
  'transcript.c', 'upgrade.c')
