# The runner, and the commands that it starts.
runner_helpers = static_library('runner-helpers', 'helpers.c',
  dependencies: support.partial_dependency(compile_args: true, includes: true))

foreach name : ['alerts', 'ending', 'env_file', 'keys', 'limits', 'outcomes', 'output', 'standing',
                'steering', 'upgrade', 'work']
  test('runner/' + name,
    executable(name + '_test', name + '_test.c', link_with: [runner_helpers, client_helpers],
      dependencies: support),
    kwargs: test_options)
endforeach

test('runner/enabling',
  executable('enabling_test', 'enabling_test.c', enabling_sources, dependencies: support),
  kwargs: test_options)
