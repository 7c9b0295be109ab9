# These hold for every back end, which adds a rig_backend.c of its own.
store_suite = files('describe.c', 'populate.c', 'restarts.c', 'rig.c', 'round_trip.c')

test('store', executable('test-store', store_suite,
    'damage.c', 'faults.c', 'faulty_disk.c', 'format.c', 'opening.c', 'pacing.c', 'rig_backend.c',
    'transfer.c',
    dependencies: [core_driver, store, support, transfer]),
  suite: 'store',
  priority: 10,
  kwargs: test_options)
