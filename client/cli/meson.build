timerctl_sources = files(
  'command.c', 'complete.c', 'feed.c', 'flag.c', 'help.c', 'info.c',
  'listing.c', 'lookup.c', 'main.c', 'namespaces.c', 'problems.c', 'queues.c', 'timer_flags.c')
subdir('commands')
subdir('schedule')
subdir('text')
subdir('transfer')

timerctl = executable('timerctl', timerctl_sources, common_sources, runner_sources, web_sources,
  link_with: libtimerd_objects,
  # So that dates after 2038 can be read and shown on 32 bits too.
  c_args: '-D_TIME_BITS=64',
  dependencies: [proto, jansson, libevent, libevent_http, libpam, libsystemd, libyaml, ncurses],
  install: true)

subdir('completion')
