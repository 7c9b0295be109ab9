timerctl_sources += files(
  'difference.c', 'kind.c', 'members.c', 'params.c', 'pipeline.c', 'program.c', 'settings.c',
  'startable.c')
subdir('cron')
subdir('file')
