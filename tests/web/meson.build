foreach name : ['server', 'page']
  test('web/' + name, find_program('run'), args: [timerd, timerctl, name + '_test.js'],
    suite: 'web', priority: 5, kwargs: test_options)
endforeach
