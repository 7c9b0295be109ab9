store = declare_dependency(
  dependencies: [core, sqlite, threads],
  link_with: static_library('store',
    'batch.c', 'cells.c', 'commit.c', 'database.c', 'disk.c', 'folder.c', 'load.c', 'rows.c',
    'schema.c', 'store.c', 'writer.c',
    implicit_include_directories: false,
    dependencies: [core, sqlite, threads]))
