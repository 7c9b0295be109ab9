check = dependency('check')

harness = declare_dependency(
  dependencies: [check, proto],
  link_whole: static_library('harness', 'harness.c', dependencies: [check, proto]))

programs_under_test = []
if is_variable('timerd')
  programs_under_test += timerd
endif
if is_variable('timerctl')
  programs_under_test += timerctl
endif

# For tests of the real programs. Includes the harness.
support = declare_dependency(
  dependencies: [harness, jansson],
  link_with: static_library('support', 'client.c', 'daemon.c', 'files.c', 'json.c', 'process.c',
    dependencies: [check, jansson, proto],
    c_args: [
      '-DTIMERD_PATH="@0@"'.format(is_variable('timerd') ? timerd.full_path() : 'timerd'),
      '-DTIMERCTL_PATH="@0@"'.format(is_variable('timerctl') ? timerctl.full_path() : 'timerctl'),
      '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    ]))

# What every test() passes as `kwargs`.
test_options = {'timeout': 600, 'depends': programs_under_test}
