check = dependency('check')

harness = declare_dependency(
  dependencies: [check, proto],
  link_whole: static_library('harness', 'harness.c', dependencies: [check, proto]))

programs_under_test = [timerd, timerctl]

# For tests of the real programs. Includes the harness.
support = declare_dependency(
  dependencies: [harness, jansson],
  link_with: static_library('support', 'client.c', 'daemon.c', 'files.c', 'install.c', 'json.c',
    'process.c',
    dependencies: [check, jansson, proto],
    c_args: [
      '-DTIMERD_PATH="@0@"'.format(timerd.full_path()),
      '-DTIMERCTL_PATH="@0@"'.format(timerctl.full_path()),
      '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    ]))

# What every test() passes as `kwargs`.
test_options = {'timeout': 600, 'depends': programs_under_test}

# For a test that calls install_copy().
install_test_options = test_options + {
  'depends': programs_under_test + [libtimerd_shared, manual_pages],
  'env': {
    'MESON': find_program('meson').full_path(),
    'BINDIR': get_option('prefix') / get_option('bindir'),
    'LIBDIR': get_option('prefix') / get_option('libdir'),
  },
}
