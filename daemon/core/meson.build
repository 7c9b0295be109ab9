core_sources = files(
  'array.c', 'clock.c', 'control.c', 'core.c', 'fire.c', 'group.c', 'hash.c', 'heap.c', 'job.c',
  'owner.c', 'place.c', 'queue.c', 'quota.c', 'record.c', 'redate.c', 'schedule.c', 'set.c',
  'slab.c', 'space.c', 'spec.c', 'sweep.c', 'table.c', 'tick.c', 'timeline.c', 'timer.c',
  'unsaved.c')

core = declare_dependency(
  dependencies: calendar,
  link_with: static_library('core', core_sources,
    implicit_include_directories: false,
    dependencies: calendar))
