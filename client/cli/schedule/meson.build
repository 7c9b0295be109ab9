timerctl_sources += files()
