proto_sources = files(
  'buffer.c',
  'civil.c',
  'command_payload.c',
  'decimal.c',
  'duration.c',
  'emit.c',
  'fault.c',
  'instant.c',
  'lines.c',
  'name.c',
  'put.c',
  'reader.c',
  'scan.c',
  'size.c', 'suggest.c',
  'text.c',
  'timer_params.c',
  'token.c',
  'zone_name.c',
)

proto = declare_dependency(
  include_directories: top_include,
  link_with: static_library('proto', proto_sources,
    include_directories: top_include,
    gnu_symbol_visibility: 'hidden',
    pic: true))
