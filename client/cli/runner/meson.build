timerctl_sources += files(
  'child.c', 'relay.c', 'run.c', 'supervisor.c')
