test('calendar',
  executable('calendar-test', 'preview_test.c', 'timers_test.c', 'zone_change_test.c',
    zone_folder_source,
    dependencies: support),
  kwargs: test_options)

test('calendar/dates',
  executable('dates-test', 'agenda_test.c', 'dates_test.c', 'page_test.c',
    link_with: client_helpers, dependencies: [support, libtimerd]),
  kwargs: test_options)
