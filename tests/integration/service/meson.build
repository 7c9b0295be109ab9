foreach topic : ['accounts', 'audit', 'fake_time', 'filters', 'resident', 'resuming', 'shared']
  test(topic, executable(topic, topic + '.c', dependencies: scene),
    suite: 'daemon', kwargs: test_options)
endforeach

test('surroundings',
  executable('surroundings', 'surroundings.c',
    meson.project_source_root() / 'daemon/server/machine.c',
    dependencies: [base, scene]),
  suite: 'daemon', kwargs: test_options)
