/* Reads the lines of a crontab as a cron does. */
#pragma once

#include "client/cli/schedule/cron/cron_fields.h"

/* Whether the line is NAME = VALUE, where either may be in quotes. */
bool crontab_read_variable(struct text line, struct text *name, struct text *value);

/* Start zeroed. */
struct crontab_job {
    struct text written;           /* the schedule as the line has it */
    struct cron_schedule schedule; /* an equal that timerd takes; empty for @reboot */
    bool is_at_boot;
    struct text user;      /* absent without a user column */
    struct text rest;      /* what follows those, as the line has it */
    struct buffer command; /* what the shell gets */
    struct buffer input;   /* what followed the first unescaped '%' */
};

bool crontab_read_job(struct text line, enum cron_dialect dialect, bool has_user,
                      struct crontab_job *job, struct fault *fault);
void crontab_free_job(struct crontab_job *job);

/* Consumes a word and the blanks after it. Cron knows only spaces and tabs. */
struct text crontab_read_word(struct text *rest);
struct text crontab_trimmed(struct text text);
