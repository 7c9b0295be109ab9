calendar_sources = files(
  'blend.c',
  'calendar.c',
  'cron.c',
  'dates.c',
  'exclusion.c',
  'field.c',
  'ical.c',
  'on_calendar.c',
  'overlay.c',
  'period.c',
  'recurrence.c',
  'rule.c',
  'rule_text.c',
  'times.c',
  'tzif.c',
  'walk.c',
  'wall.c',
  'zone.c',
  'zone_file.c',
  'zone_rule.c',
  'zones.c',
)

calendar = declare_dependency(
  dependencies: proto,
  link_with: static_library('calendar', calendar_sources, dependencies: proto))
