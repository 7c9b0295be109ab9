timerctl_sources += files('kill.c', 'live.c', 'ps.c', 'run.c', 'runs.c')
