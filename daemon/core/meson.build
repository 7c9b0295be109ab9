core_sources = files(
  'clock.c', 'control.c', 'core.c', 'fire.c', 'group.c', 'job.c', 'owner.c', 'place.c', 'queue.c',
  'quota.c', 'record.c', 'redate.c', 'restore.c', 'scale.c', 'schedule.c', 'set.c', 'space.c',
  'spec.c', 'step.c', 'sweep.c', 'tick.c', 'timeline.c', 'timer.c', 'unsaved.c')

core = declare_dependency(
  dependencies: [base, calendar],
  link_with: static_library('core', core_sources,
    implicit_include_directories: false,
    dependencies: [base, calendar]))
