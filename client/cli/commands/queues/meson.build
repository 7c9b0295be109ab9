timerctl_sources += files('queue.c', 'work.c')
