store_sources += files(
  'commit.c', 'database.c', 'disk.c', 'folder.c', 'schema.c', 'sqlite.c')
