project('timerd', 'c',
  version: '1.2.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DTIMERD_VERSION="@0@"'.format(meson.project_version()),
  '-Wconversion', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
  language: 'c')

# On x86, GCC copies a large struct with `rep movs`, which takes longer to start than memcpy takes.
add_project_arguments(cc.get_supported_arguments('-mstringop-strategy=libcall'), language: 'c')

# Every include is written from the top, so that it shows which layer it reaches into.
top_include = include_directories('.')

jansson = dependency('jansson', version: '>= 2.13')
libevent = dependency('libevent_core', version: '>= 2.1')
libsystemd = dependency('libsystemd')
libyaml = dependency('yaml-0.1')
ncurses = dependency('ncursesw')
sqlite = dependency('sqlite3', version: '>= 3.37')
threads = dependency('threads')

# Only timerd-fleet links these two.
libpq = dependency('libpq', version: '>= 14', required: get_option('fleet'))
openssl = dependency('openssl', version: '>= 3', required: get_option('fleet'))
has_fleet = libpq.found() and openssl.found()

subdir('proto')
subdir('daemon')
if has_fleet
  subdir('daemon/store/postgres')
  subdir('daemon/fleet')
endif
subdir('client')
subdir('systemd')
if has_fleet
  subdir('systemd/fleet')
endif
subdir('docs')
if get_option('tests')
  subdir('tests')
endif
