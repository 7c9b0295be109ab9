postgres_sources = files(
  'arrays.c', 'login.c', 'members.c', 'pages.c', 'postgres.c', 'requests.c', 'save.c', 'schema.c',
  'seat.c', 'sql.c')

foreach step : ['schema_1', 'schema_2_control', 'schema_2_data']
  postgres_sources += custom_target(step,
    input: step + '.sql',
    output: step + '.c',
    command: [find_program('../../rpc/embed'), step, '@INPUT@'],
    capture: true)
endforeach

postgres = declare_dependency(
  dependencies: [store, libpq],
  link_with: static_library('postgres', postgres_sources,
    implicit_include_directories: false,
    dependencies: [store, libpq]))
