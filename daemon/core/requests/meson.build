core_sources += files(
  'answer.c', 'control.c', 'core.c', 'edit.c', 'flow.c', 'import.c', 'outlook.c', 'record.c',
  'restore.c', 'set.c', 'step.c', 'sweep.c', 'tick.c')
