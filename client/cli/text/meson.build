timerctl_sources += files(
  'date.c', 'describe.c', 'expression.c', 'format.c', 'grid.c', 'input.c', 'output.c', 'printed.c',
  'template.c', 'when.c', 'zone.c')
