timerctl_sources = files(
  'arguments.c', 'commands.c', 'format.c', 'help.c', 'json.c', 'main.c', 'output.c', 'session.c',
  'table.c',
  'describe.c', 'feed.c', 'overview.c', 'template.c', 'when.c',
  'call.c', 'change.c', 'clock.c', 'export.c', 'get.c', 'group.c', 'list.c',
  'preview.c', 'set.c', 'status.c', 'wait.c')

timerctl = executable('timerctl', timerctl_sources,
  link_with: libtimerd_objects,
  dependencies: [proto, jansson],
  install: true)
