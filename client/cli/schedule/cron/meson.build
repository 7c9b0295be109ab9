timerctl_sources += files('cron_fields.c', 'crontab.c', 'naming.c', 'translate.c')
