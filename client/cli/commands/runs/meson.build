timerctl_sources += files('kill.c', 'live.c', 'output.c', 'ps.c', 'run.c', 'runs.c')
