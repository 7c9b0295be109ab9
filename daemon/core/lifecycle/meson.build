core_sources += files(
  'assign.c', 'attempt.c', 'fire.c', 'install.c', 'redate.c', 'report.c', 'retire.c')
