core_sources = files(
  'attempt.c', 'clock.c', 'control.c', 'core.c', 'edit.c', 'fire.c', 'group.c', 'history.c',
  'import.c', 'job.c', 'owner.c', 'parts.c', 'place.c', 'policy.c', 'queue.c', 'quota.c',
  'record.c', 'redate.c', 'report.c', 'restore.c', 'run.c', 'scale.c', 'schedule.c', 'set.c',
  'space.c', 'spec.c', 'step.c', 'sweep.c', 'tick.c', 'timeline.c', 'timer.c', 'unsaved.c')

core = declare_dependency(
  dependencies: [base, calendar],
  link_with: static_library('core', core_sources,
    implicit_include_directories: false,
    dependencies: [base, calendar]))
