record = declare_dependency(
  dependencies: core,
  link_with: static_library('record', 'assemble.c', 'cells.c', 'relation.c', 'rows.c',
    implicit_include_directories: false,
    dependencies: core))
