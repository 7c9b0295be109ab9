check = dependency('check')

harness = declare_dependency(
  dependencies: [check, proto],
  link_whole: static_library('harness', 'harness.c', dependencies: [check, proto]))

# What every test() passes as `kwargs`.
test_options = {'timeout': 600}
