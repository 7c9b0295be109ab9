timerctl_sources += files(
  'call.c', 'change.c', 'clock.c', 'complete.c', 'export.c', 'get.c', 'group.c', 'import.c',
  'list.c', 'overview.c', 'preview.c', 'set.c', 'status.c', 'top/keys.c', 'top/screen.c',
  'top/source.c', 'top/top.c', 'wait.c', 'watch.c', 'work.c')
