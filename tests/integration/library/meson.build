library_program = static_library('library-program', 'program.c',
  dependencies: [support.partial_dependency(compile_args: true, includes: true), libtimerd])

foreach name : ['abi', 'header', 'blocking', 'polled', 'reconnect', 'restoring', 'jobs', 'gaps']
  test('library/' + name,
    executable(name + '_test', name + '_test.c', link_with: [library_program, client_helpers],
      dependencies: [support, libtimerd]),
    kwargs: test_options)
endforeach
