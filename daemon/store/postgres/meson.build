postgres = declare_dependency(
  dependencies: [store, libpq],
  link_with: static_library('postgres',
    'arrays.c', 'login.c', 'pages.c', 'postgres.c', 'save.c', 'seat.c', 'sql.c', 'tables.c',
    implicit_include_directories: false,
    dependencies: [store, libpq]))
