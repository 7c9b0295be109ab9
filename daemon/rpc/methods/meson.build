rpc_sources += files(
  'call.c', 'clock.c', 'daemon.c', 'edit.c', 'group.c', 'job.c', 'users.c', 'list.c', 'listing.c', 'method.c',
  'namespace.c', 'preview.c', 'queue.c', 'set.c',
  'soonest.c', 'subscribe.c', 'timer.c', 'timer_args.c')
