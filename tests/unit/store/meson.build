test('store', executable('test-store',
    'damage.c', 'describe.c', 'faults.c', 'faulty_disk.c', 'format.c', 'opening.c', 'pacing.c',
    'restarts.c', 'rig.c', 'rig_backend.c',
    dependencies: [core_driver, store, support]),
  suite: 'store',
  kwargs: test_options)
