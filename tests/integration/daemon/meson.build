scene = declare_dependency(
  dependencies: support,
  link_with: static_library('scene', 'openrpc.c', 'scene.c', dependencies: [check, jansson, proto]))

# The programs that test the protocol alone, by topic. A fleet runs them too.
protocol_tests = {}

foreach topic : [
  'backlog', 'cases', 'changing', 'clocks', 'discover', 'engines', 'firing', 'groups', 'jobs', 'jsonrpc',
  'limits', 'listing', 'namespaces', 'notifications', 'program', 'quotas', 'setting', 'slices',
  'soak', 'transport', 'values',
]
  protocol_tests += {topic: executable(topic, topic + '.c', dependencies: scene)}
  test(topic, protocol_tests[topic], suite: 'daemon', kwargs: test_options)
endforeach

failing_malloc = shared_module('failing_malloc', 'failing_malloc.c',
  include_directories: top_include,
  name_prefix: '',
  override_options: ['b_sanitize=none'])

test('allocation',
  executable('allocation', 'allocation.c',
    dependencies: scene,
    c_args: '-DFAILING_MALLOC_PATH="@0@"'.format(failing_malloc.full_path())),
  suite: 'daemon',
  kwargs: test_options + {'depends': programs_under_test + [failing_malloc]})

test('method_table', executable('method_table', 'method_table.c', dependencies: [scene, rpc]),
  suite: 'daemon', kwargs: test_options)
