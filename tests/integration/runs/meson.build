# timerctl's commands that show and steer runs.
test('runs',
  executable('runs_test', 'accounting.c', 'following.c', 'journal.c', 'killing.c', 'monitoring.c',
    'queueing.c', 'scene.c', 'showing.c', link_with: client_helpers, dependencies: support),
  kwargs: test_options)
