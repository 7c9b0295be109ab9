transfer_sources = files('export.c', 'form.c', 'importer.c', 'read.c', 'write.c')

transfer = declare_dependency(
  dependencies: record,
  link_with: static_library('transfer', transfer_sources,
    implicit_include_directories: false,
    dependencies: record))
