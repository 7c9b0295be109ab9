timerctl_sources += files(
  'describe.c', 'format.c', 'grid.c', 'input.c', 'output.c', 'template.c', 'when.c',
  'zone.c')
