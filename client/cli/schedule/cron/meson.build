timerctl_sources += files(
  'adopted_file.c', 'conversion.c', 'cron_fields.c', 'crontab.c', 'naming.c', 'own_crontab.c',
  'shell_line.c', 'translate.c')
