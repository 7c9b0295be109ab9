# Setting and editing timers with timerctl, and schedules in files.
schedules_rig = static_library('schedules-rig', 'rig.c',
  dependencies: support.partial_dependency(compile_args: true, includes: true))

foreach name : ['adopt', 'apply', 'convert', 'edit', 'export', 'faults', 'folders', 'import',
    'pages', 'server', 'set']
  test('schedules/' + name,
    executable(name + '_test', name + '_test.c', link_with: [schedules_rig, client_helpers],
      dependencies: support),
    kwargs: test_options)
endforeach
