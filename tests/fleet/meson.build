# timerd-fleet, on a private PostgreSQL.
if not has_fleet
  subdir_done()
endif

database = find_program('database')
on_database = ['run', 'fsync=off', '--']
fleet_path = '-DFLEET_PATH="@0@"'.format(timerd_fleet.full_path())

skewed_clock = shared_module('skewed_clock', 'skewed_clock.c',
  name_prefix: '',
  override_options: ['b_sanitize=none'])

fleet_test_options = test_options + {
  'suite': ['fleet', 'threads'],
  'depends': programs_under_test + [timerd_fleet, skewed_clock],
  # They mostly wait, so they start first.
  'priority': 10,
  # A host that is killed would take TSan's verdict with it.
  'env': {'TSAN_OPTIONS': 'halt_on_error=1'},
}

hosts = declare_dependency(
  compile_args: [fleet_path, '-DSKEWED_CLOCK_PATH="@0@"'.format(skewed_clock.full_path())],
  dependencies: [support, libpq],
  link_with: static_library('hosts', 'hosts.c',
    c_args: fleet_path,
    dependencies: [check, jansson, proto, libpq]))

test('fleet', database,
  args: ['run', '--tcp', 'fsync=off', '--', executable('test-fleet',
    'commands.c', 'commits.c', 'forwarding.c', 'joining.c', 'requests.c', 'takeover.c',
    dependencies: hosts)],
  kwargs: fleet_test_options)

test('fleet-store', database,
  args: on_database + [executable('test-backend', 'backend.c', store_suite,
    dependencies: [core_driver, postgres, hosts])],
  kwargs: fleet_test_options)

stand_in = executable('stand-in', 'stand_in.c', c_args: fleet_path)

# The rest are about namespaces, or about timerd as a program.
forwarded_tests = []
foreach topic, program : protocol_tests
  if topic not in ['namespaces', 'program', 'soak']
    forwarded_tests += program
  endif
endforeach

test('fleet-protocol', database,
  args: on_database + [files('protocol'), stand_in, forwarded_tests],
  kwargs: fleet_test_options + {'suite': ['fleet', 'forwarded']})

test('fleet-faults', find_program('faults/run'),
  args: [meson.project_build_root(), '--outage', '3'],
  kwargs: fleet_test_options + {'suite': 'fleet'})

test('fleet-operations', find_program('operations/run'),
  args: [meson.project_build_root()],
  kwargs: fleet_test_options + {'suite': ['fleet', 'operations']})
