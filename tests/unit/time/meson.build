# Also for the calendar's integration tests.
zone_folder_source = files('zone_folder.c')

test('time',
  executable('time-test',
    'calendar_test.c',
    'common.c',
    'cron_test.c',
    'duration_test.c',
    'instant_test.c',
    'on_calendar_test.c',
    'property_test.c',
    'systemd_test.c',
    'zone_test.c',
    'zone_watch_test.c',
    'zones_test.c',
    zone_folder_source,
    meson.project_source_root() / 'daemon/server/zone_watch.c',
    dependencies: [calendar, libevent, support]),
  kwargs: test_options)
