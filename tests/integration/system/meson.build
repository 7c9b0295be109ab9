# The units name the enabler, and an installation copies it.
with_enabler = {'depends': install_test_options['depends'] + [enabler]}

foreach name : ['activation', 'journal', 'layers', 'units']
  test(name, executable(name + '_test', name + '_test.c', dependencies: support),
    suite: 'system', kwargs: test_options + with_enabler)
endforeach

test('install', executable('install_test', 'install_test.c', dependencies: support),
  suite: 'system', kwargs: install_test_options + with_enabler)

test('calls', find_program('calls.py'), args: meson.project_build_root(),
  suite: ['system', 'static'], timeout: 600,
  depends: programs_under_test + [enabler, libtimerd_shared] + (has_fleet ? [timerd_fleet] : []))
