core_sources = []
subdir('state')
subdir('lifecycle')
subdir('requests')

core = declare_dependency(
  dependencies: [base, calendar],
  link_with: static_library('core', core_sources,
    implicit_include_directories: false,
    dependencies: [base, calendar]))
