record_sources = files('assemble.c', 'cells.c', 'relation.c')

record = declare_dependency(
  dependencies: core,
  link_with: static_library('record', record_sources,
    implicit_include_directories: false,
    dependencies: core))
