core_sources += files(
  'alloc.c', 'backlog.c', 'chain.c', 'clock.c', 'extras.c', 'group.c', 'heaps.c', 'jobs/history.c',
  'jobs/host.c', 'jobs/job.c', 'jobs/lane.c', 'jobs/policy.c', 'jobs/prefetch.c', 'jobs/queue.c',
  'jobs/report_text.c', 'jobs/run.c', 'jobs/skip.c', 'jobs/skip_reader.c', 'jobs/slot.c',
  'jobs/watch.c', 'jobs/worker.c', 'owner.c', 'quota.c', 'scale.c', 'schedule.c', 'space.c', 'spec.c',
  'timeline.c', 'timer.c', 'unsaved.c', 'withdrawn.c')
