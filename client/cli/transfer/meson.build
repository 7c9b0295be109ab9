timerctl_sources += files(
  'entries.c', 'plain.c', 'problems.c', 'records.c', 'remainder.c', 'sorter.c', 'stand_in.c')
