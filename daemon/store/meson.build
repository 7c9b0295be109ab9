store_sources = files(
  'batch.c', 'cells.c', 'load.c', 'rows.c', 'store.c', 'writer.c')
subdir('sqlite')

store = declare_dependency(
  dependencies: [core, sqlite, threads],
  link_with: static_library('store', store_sources,
    implicit_include_directories: false,
    dependencies: [core, sqlite, threads]))
