terminal = static_library('terminal', 'terminal.c', dependencies: support.partial_dependency(
  compile_args: true, includes: true))

foreach name : ['completion', 'manual']
  test(name, executable(name + '_test', name + '_test.c', link_with: terminal, dependencies: support),
    suite: 'recipes', kwargs: test_options)
endforeach
