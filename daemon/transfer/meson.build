transfer = declare_dependency(
  dependencies: record,
  link_with: static_library('transfer', 'export.c', 'form.c', 'importer.c', 'read.c', 'write.c',
    implicit_include_directories: false,
    dependencies: record))
