timerctl_sources = files(
  'arguments.c', 'command.c', 'flag.c', 'help.c', 'main.c', 'timer_flags.c')
subdir('commands')
subdir('link')
subdir('runner')
subdir('text')

timerctl = executable('timerctl', timerctl_sources,
  link_with: libtimerd_objects,
  dependencies: [proto, jansson, ncurses],
  install: true)

subdir('completion')
