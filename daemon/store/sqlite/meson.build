store_sources += files(
  'commit.c', 'database.c', 'disk.c', 'folder.c', 'load.c', 'schema.c')
