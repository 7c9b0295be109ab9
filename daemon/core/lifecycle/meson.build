core_sources += files(
  'assign.c', 'attempt.c', 'close.c', 'drop.c', 'fire.c', 'follow.c', 'install.c', 'overlap.c',
  'owe.c', 'redate.c', 'report.c', 'retire.c')
