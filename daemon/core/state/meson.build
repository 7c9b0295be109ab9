core_sources += files(
  'alloc.c', 'clock.c', 'group.c', 'heaps.c', 'jobs/history.c', 'jobs/job.c', 'jobs/policy.c',
  'jobs/queue.c', 'jobs/report_text.c', 'jobs/run.c', 'jobs/worker.c', 'owner.c', 'quota.c',
  'scale.c', 'schedule.c', 'space.c', 'spec.c', 'timeline.c', 'timer.c', 'unsaved.c')
