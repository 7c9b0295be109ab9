# timerctl links these objects directly, so that it runs from any prefix with no loader setup.
libtimerd_objects = static_library('timerd-objects',
  'calls.c', 'connection.c', 'incoming.c', 'outgoing.c', 'reconnect.c', 'request.c', 'session.c',
  'socket.c', 'status.c', 'timer.c',
  dependencies: [proto, jansson],
  pic: true)

libtimerd_shared = shared_library('timerd',
  link_whole: libtimerd_objects,
  dependencies: [proto, jansson],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libtimerd.sym',
  link_depends: 'libtimerd.sym',
  version: '1.2.0',
  install: true)

libtimerd = declare_dependency(
  link_with: libtimerd_shared,
  include_directories: [top_include, include_directories('.')])

install_headers('timerd.h')

# Naming the library by its flags keeps jansson, which callers never see, out of their builds.
import('pkgconfig').generate(
  name: 'timerd',
  description: 'Client library for the timerd timer daemon',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-ltimerd'])
