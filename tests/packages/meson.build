daemons = [timerd] + (has_fleet ? [timerd_fleet] : [])
test('packages', find_program('run'), args: daemons, suite: 'packages', priority: 5,
  kwargs: test_options)
