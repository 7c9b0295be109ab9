timerctl_sources += files('agenda.c', 'preview.c')
