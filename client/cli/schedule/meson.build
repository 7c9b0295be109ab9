timerctl_sources += files(
  'difference.c', 'kind.c', 'members.c', 'params.c', 'pipeline.c', 'program.c', 'settings.c',
  'startable.c',
  'cron/cron_fields.c', 'cron/crontab.c', 'cron/naming.c', 'cron/translate.c',
  'file/defaults.c', 'file/definition.c', 'file/plan.c', 'file/schedule_file.c', 'file/yaml_print.c',
  'file/yaml_tree.c',
  'transfer/entries.c', 'transfer/plain.c', 'transfer/problems.c', 'transfer/records.c',
  'transfer/remainder.c', 'transfer/sorter.c', 'transfer/stand_in.c')
