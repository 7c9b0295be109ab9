timerctl_sources += files(
  'date.c', 'expression.c', 'grid.c', 'input.c', 'printed.c', 'template.c', 'timeline.c',
  'when.c', 'zone.c')
