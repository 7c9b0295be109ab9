store_sources = files('batch.c', 'load.c', 'store.c', 'thread.c', 'writer.c')
subdir('sqlite')

store = declare_dependency(
  dependencies: [record, sqlite, threads],
  link_with: static_library('store', store_sources,
    implicit_include_directories: false,
    dependencies: [record, sqlite, threads]))
