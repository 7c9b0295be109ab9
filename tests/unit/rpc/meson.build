test('soonest', executable('test-soonest', 'soonest.c', dependencies: [core_driver, rpc]),
  kwargs: test_options)

test('rpc',
  executable('test-rpc', 'answers.c', 'bound.c', 'costs.c', 'fake_time.c', 'jobs.c', 'memory.c',
    'replays.c', 'rig.c',
    dependencies: [rpc, support]),
  kwargs: test_options)
