# Also for the calendar's integration tests.
zone_folder_source = files('zone_folder.c')

# These compare with libc far beyond 2038. The rest must keep the time_t that libevent has.
libc_comparisons = static_library('libc-comparisons',
  'common.c', 'instant_test.c', 'property_test.c',
  c_args: '-D_TIME_BITS=64',
  dependencies: [calendar, check, jansson])

test('time',
  executable('time-test',
    'calendar_test.c',
    'cron_test.c',
    'dates_test.c',
    'dateutil_test.c',
    'duration_test.c',
    'on_calendar_test.c',
    'rrule_test.c',
    'systemd_test.c',
    'zone_test.c',
    'zone_watch_test.c',
    'zones_test.c',
    zone_folder_source,
    meson.project_source_root() / 'daemon/server/zone_watch.c',
    link_whole: libc_comparisons,
    dependencies: [calendar, libevent, support]),
  kwargs: test_options)
