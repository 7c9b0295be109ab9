/* What the current command has given so far, as text. */
#pragma once

#include "daemon/core/state/timer.h"

void transcript_clear(void);
const char *transcript_text(void);

/* Starts a new item, and adds to the current one. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
__attribute__((format(printf, 1, 2))) void say_more(const char *format, ...);
void say_seconds(nanos time);

/* Events of runs and revocations are left out unless this is set. A report is called "report". */
void transcript_show_runs(bool shown);

void say_event(const struct event *event);
void say_field(const struct timer *timer, const char *field);

/* The number of the latest assignment that say_event has seen for a timer of this name. */
uint64_t transcript_job(const char *name, uint64_t seq);
