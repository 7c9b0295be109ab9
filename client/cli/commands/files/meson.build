timerctl_sources += files('apply.c', 'convert.c')
