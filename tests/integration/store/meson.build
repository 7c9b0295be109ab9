bad_disk = shared_module('bad-disk', 'bad_disk.c',
  name_prefix: '',
  dependencies: cc.find_library('dl', required: false),
  override_options: ['b_sanitize=none'])

test('durability', executable('test-durability',
    'crash.c', 'crash_chains.c', 'crash_runs.c', 'limits.c', 'replies.c', 'restarts.c', 'restoring.c',
    'transfer.c',
    c_args: '-DBAD_DISK_PATH="@0@"'.format(bad_disk.full_path()),
    dependencies: [support, sqlite]),
  suite: 'store',
  priority: 10,
  kwargs: test_options + {'depends': programs_under_test + [bad_disk]})

protocol_tests += {'params': executable('test-params', 'params.c', dependencies: support)}
test('params', protocol_tests['params'], suite: 'store', kwargs: test_options)
