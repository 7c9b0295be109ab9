timerctl_sources += files(
  'expression.c', 'grid.c', 'input.c', 'printed.c', 'template.c', 'timeline.c',
  'when.c', 'zone.c')
