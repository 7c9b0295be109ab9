timerctl_sources += files(
  'params.c', 'program.c', 'settings.c', 'startable.c')
