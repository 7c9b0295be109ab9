# The scheduler's features, over a real socket.
test('scheduler', executable('test-scheduler', 'edits.c', 'memory.c', 'runs.c', dependencies: scene),
  suite: 'daemon', kwargs: test_options)
