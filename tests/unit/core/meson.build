# Drives a core on injected time: see driver/driver.h and driver/script.h.
core_driver = declare_dependency(
  dependencies: [core, harness],
  link_with: static_library('core-driver',
    'driver/disk.c', 'driver/driver.c', 'driver/invariants.c', 'driver/requests.c',
    'driver/script.c', 'driver/transcript.c', 'driver/words.c',
    dependencies: [core, check]))

test('core', executable('test-core',
    'attempts.c', 'chains.c', 'clocks.c', 'containers.c', 'edits.c', 'flow.c', 'groups.c', 'jobs.c',
    'machine.c', 'memory.c', 'missed.c', 'overdue.c', 'reports.c', 'rest.c', 'restarts.c', 'runs.c',
    'saving.c', 'setting.c', 'skips.c', 'spaces.c', 'wall.c',
    dependencies: core_driver,
    # For memory.c, which makes allocations fail.
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=reallocarray,--wrap=aligned_alloc'),
  kwargs: test_options)
