timerctl_sources += files('progress.c', 'web.c')
