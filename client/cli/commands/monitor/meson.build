timerctl_sources += files('check.c', 'metrics.c', 'release.c', 'status.c', 'watch.c')
