calendar_sources = files(
  'calendar.c',
  'cron.c',
  'field.c',
  'on_calendar.c',
  'tzif.c',
  'wall.c',
  'zone.c',
  'zone_file.c',
  'zone_rule.c',
  'zones.c',
)

calendar = declare_dependency(
  dependencies: proto,
  link_with: static_library('calendar', calendar_sources, dependencies: proto))
