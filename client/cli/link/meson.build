timerctl_sources += files(
  'feed.c', 'json.c', 'link.c')
