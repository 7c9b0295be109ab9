timerctl_sources += files('advance.c', 'call.c')
