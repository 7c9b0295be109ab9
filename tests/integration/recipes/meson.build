terminal = static_library('terminal', 'terminal.c', dependencies: support.partial_dependency(
  compile_args: true, includes: true))

foreach name : ['completion', 'manual', 'top']
  test(name, executable(name + '_test', name + '_test.c', link_with: terminal, dependencies: support),
    suite: 'recipes', kwargs: test_options)
endforeach

test('recipes', executable('recipes_test', 'recipes_test.c', dependencies: support),
  suite: 'recipes', kwargs: install_test_options)
