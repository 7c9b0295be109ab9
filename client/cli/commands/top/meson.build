timerctl_sources += files('history.c', 'keys.c', 'pen.c', 'screen.c', 'source.c', 'top.c')
