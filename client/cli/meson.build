timerctl_sources = files(
  'arguments.c', 'commands.c', 'format.c', 'help.c', 'json.c', 'main.c', 'output.c', 'session.c',
  'table.c',
  'child.c', 'describe.c', 'feed.c', 'input.c', 'overview.c', 'relay.c', 'run.c', 'template.c', 'when.c',
  'worker.c',
  'call.c', 'change.c', 'clock.c', 'export.c', 'get.c', 'group.c', 'import.c', 'list.c',
  'preview.c', 'set.c', 'status.c', 'wait.c', 'watch.c', 'work.c',
  'complete.c',
  'top/keys.c', 'top/screen.c', 'top/source.c', 'top/top.c')

timerctl = executable('timerctl', timerctl_sources,
  link_with: libtimerd_objects,
  dependencies: [proto, jansson, ncurses],
  install: true)

subdir('completion')
