foreach name : ['server', 'page']
  test('web/' + name, find_program('run'), args: [timerd, timerctl, name + '_test.js'],
    suite: 'web', priority: 5, kwargs: test_options)
endforeach

if has_fleet
  test('web/fleet', find_program('../fleet/database'),
    args: ['run', '--', 'env', 'TIMERD_FLEET_PROGRAM=' + timerd_fleet.full_path(), files('run'),
      timerd, timerctl, 'fleet_test.js'],
    suite: 'web', priority: 5, kwargs: test_options + {'depends': programs_under_test + [timerd_fleet]})
endif
