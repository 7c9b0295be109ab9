timerctl_sources += files('clock.c')
