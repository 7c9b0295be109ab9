timerctl_sources += files(
  'advance.c', 'apply.c', 'call.c', 'change.c', 'check.c', 'clock.c', 'complete.c', 'convert.c',
  'details.c', 'edit.c', 'export.c', 'get.c', 'group.c', 'import.c', 'kill.c', 'list.c', 'live.c',
  'metrics.c', 'overview.c', 'preview.c', 'ps.c', 'queues.c', 'run.c', 'runs.c', 'set.c',
  'status.c', 'top/history.c', 'top/keys.c', 'top/pen.c', 'top/screen.c', 'top/source.c',
  'top/top.c', 'wait.c', 'watch.c', 'work.c')
