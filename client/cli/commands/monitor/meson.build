timerctl_sources += files('check.c', 'log.c', 'metrics.c', 'release.c', 'status.c', 'watch.c')
