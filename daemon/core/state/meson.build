core_sources += files(
  'alloc.c', 'clock.c', 'group.c', 'heaps.c', 'history.c', 'job.c', 'owner.c', 'policy.c',
  'queue.c', 'quota.c', 'report_text.c', 'run.c', 'scale.c', 'schedule.c', 'space.c', 'spec.c',
  'timeline.c', 'timer.c', 'unsaved.c', 'worker.c')
