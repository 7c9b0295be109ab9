timerctl_sources += files('details.c', 'edit.c', 'get.c', 'list.c', 'set.c', 'wait.c')
