test('calendar',
  executable('calendar-test', 'preview_test.c', 'timers_test.c', 'zone_change_test.c',
    zone_folder_source,
    dependencies: support),
  kwargs: test_options)
