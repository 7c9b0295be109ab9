base_sources = files(
  'array.c', 'hash.c', 'heap.c', 'slab.c', 'table.c')

base = declare_dependency(
  dependencies: proto,
  link_with: static_library('base', base_sources,
    implicit_include_directories: false,
    dependencies: proto))
