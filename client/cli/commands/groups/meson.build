timerctl_sources += files('group.c')
