timerctl_sources += files(
  'difference.c', 'kind.c', 'notice.c', 'param_set.c', 'params.c', 'pipeline.c', 'program.c', 'settings.c',
  'startable.c')
subdir('cron')
subdir('file')
