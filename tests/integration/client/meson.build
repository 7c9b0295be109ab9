client_helpers = static_library('client-helpers', 'helpers.c', dependencies: support.partial_dependency(
  compile_args: true, includes: true))

foreach name : ['usage', 'other_daemons', 'timers', 'times', 'waiting', 'transfer', 'terminal']
  test('client/' + name,
    executable(name + '_test', name + '_test.c', link_with: client_helpers, dependencies: support),
    kwargs: test_options)
endforeach
