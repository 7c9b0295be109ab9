timerctl_sources += files('queues.c', 'work.c')
