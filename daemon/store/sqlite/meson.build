store_sources += files(
  'apply.c', 'commit.c', 'database.c', 'disk.c', 'folder.c', 'removals.c', 'room.c', 'rows.c',
  'schema.c', 'spill.c', 'sql.c', 'sqlite.c', 'upkeep.c')
