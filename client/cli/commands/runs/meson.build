timerctl_sources += files(
  'kill.c', 'live.c', 'output.c', 'ps.c', 'run.c', 'runs.c', 'runs_follow.c', 'runs_table.c')
