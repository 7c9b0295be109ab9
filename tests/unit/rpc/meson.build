test('soonest', executable('test-soonest', 'soonest.c', dependencies: [core_driver, rpc]),
  kwargs: test_options)
