timerctl_sources += files('progress.c', 'proxy.c', 'web.c')
