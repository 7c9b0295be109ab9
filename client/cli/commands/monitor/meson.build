timerctl_sources += files('check.c', 'metrics.c', 'status.c', 'watch.c')
