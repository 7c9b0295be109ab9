# The scheduler's features, over a real socket.
test('scheduler', executable('test-scheduler', 'books.c', 'edits.c', 'flow.c', 'memory.c', 'runs.c',
  dependencies: scene),
  suite: 'daemon', kwargs: test_options)
