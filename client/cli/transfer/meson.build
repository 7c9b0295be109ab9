timerctl_sources += files(
  'entries.c', 'plain_export.c', 'plain_import.c', 'problems.c', 'records.c')
