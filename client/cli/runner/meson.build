timerctl_sources += enabling_sources + files(
  'child.c', 'ensure.c', 'relay.c', 'run.c', 'supervisor.c')
