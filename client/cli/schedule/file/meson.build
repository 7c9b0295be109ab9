timerctl_sources += files(
  'defaults.c', 'definition.c', 'plan.c', 'schedule_file.c', 'yaml_print.c', 'yaml_tree.c')
