timerctl_sources += files(
  'date.c', 'expression.c', 'grid.c', 'input.c', 'printed.c', 'template.c', 'when.c', 'zone.c')
