timerctl_sources += files(
  'entries.c', 'own_clocks.c', 'plain_export.c', 'plain_import.c', 'problems.c', 'records.c',
  'sorted_lines.c')
