timerctl_sources += files(
  'chains.c', 'defaults.c', 'definition.c', 'deployment.c', 'folder_watch.c', 'plan.c', 'prune.c',
  'queue_section.c', 'report.c', 'schedule_file.c', 'sources.c', 'step.c', 'unattended.c',
  'yaml_print.c', 'yaml_tree.c')
