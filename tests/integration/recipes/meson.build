terminal = static_library('terminal', 'terminal.c', dependencies: support.partial_dependency(
  compile_args: true, includes: true))

foreach name : ['completion', 'links', 'manual', 'top']
  test(name, executable(name + '_test', name + '_test.c', link_with: terminal, dependencies: support),
    suite: 'recipes', kwargs: test_options)
endforeach

reader = static_library('reader', 'reader.c', dependencies: support.partial_dependency(
  compile_args: true, includes: true))

foreach name : ['server', 'applications', 'games', 'reference']
  test('docs-' + name,
    executable(name + '_test', name + '_test.c', link_with: reader, dependencies: support),
    suite: 'recipes', kwargs: install_test_options)
endforeach
