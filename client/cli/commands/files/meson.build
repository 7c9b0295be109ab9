timerctl_sources += files('adopt.c', 'apply.c', 'convert.c', 'validate.c')
