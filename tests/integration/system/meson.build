foreach name : ['activation', 'journal', 'layers', 'units']
  test(name, executable(name + '_test', name + '_test.c', dependencies: support),
    suite: 'system', kwargs: test_options)
endforeach

test('install', executable('install_test', 'install_test.c', dependencies: support),
  suite: 'system', kwargs: install_test_options)
