foreach name : ['activation', 'journal', 'layers', 'units']
  test(name, executable(name + '_test', name + '_test.c', dependencies: support),
    suite: 'system', kwargs: test_options)
endforeach

test('install', executable('install_test', 'install_test.c', dependencies: support),
  env: {
    'MESON': find_program('meson').full_path(),
    'BINDIR': get_option('prefix') / get_option('bindir'),
  },
  suite: 'system',
  kwargs: test_options + {
    'depends': programs_under_test + [libtimerd_shared, manual_pages],
  })
