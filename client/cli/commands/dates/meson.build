timerctl_sources += files('preview.c')
