timerctl_sources += files('change.c')
