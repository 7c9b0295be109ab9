/* Timers, as timer.get and timer.list give them, put into words. */
#pragma once

#include "client/common/json.h"
#include "proto/command_payload.h"

bool clock_is_kernel(const char *name);
bool timer_is_on_own_clock(struct text timer);

/* Whether a timer, or the params of one, hold a command for the runner. */
bool timer_is_command(struct text timer);

/* Whether it is held by its own pause flag or its group's. */
bool timer_is_paused(struct text timer);

/* Whether it has given up, or its latest attempt failed. */
bool timer_has_failure(struct text timer);

/* Whether it fires once in each boot, and this boot's moment has passed. */
bool timer_awaits_boot(struct text timer);

/* Whether it has no date until the timer that it follows succeeds. */
bool timer_awaits_head(struct text timer);

/* For a failure report, the name of the timer that failed; else "". */
struct phrase timer_reported_name(struct text timer);

/* For people: scheduled, queued, executing, retrying, paused, failed or done. */
struct phrase describe_state(struct text timer);
enum style timer_style(struct text timer);

/* Whether its job is "queued", "assigned" or in "backoff". */
bool timer_job_is(struct text timer, const char *state);

/* How much of its wait is over, from 0 to 1, once `passed` more has gone by. */
double timer_progress(struct text timer, nanos passed);

/* "fires in 3m, at 14:30:00", "is paused with 3m left", "has ended". */
struct phrase describe_next(struct text timer, nanos remaining);

/* "every 5m, 3 times", "cron 0 3 * * * (Europe/Berlin)", "once". */
struct phrase describe_schedule(struct text timer);

/* The same, with ", on game" if it is on an own clock. */
struct phrase describe_schedule_and_clock(struct text timer);

/* "ok", "failed (exit 3)", "failed (lease expired)"; "" if it has never run. */
struct phrase describe_last_run(struct text timer);
struct phrase describe_run(struct text run);

/* Why a run failed: "exit 3", "lease expired"; "" if that is not known. */
struct phrase describe_cause(struct text run);

/* Of a firing: "#3", "#7 (4 at once, 2 skipped)", "#1 (after dump)". */
struct phrase describe_occurrence(struct text firing);

/* "skipped (paused)", "3 skipped (busy)". */
struct phrase describe_skip(struct text skip);

/* Whether its last skip came after its last run. */
bool timer_skipped_last(struct text timer);

/* What is wrong with it, in a word or two: "overdue", "not started"; "" if nothing is. A failed run
 * and a missing zone are told elsewhere. */
const char *describe_trouble(struct text timer);

/* Why it is overdue. */
struct phrase describe_overdue(struct text timer);

struct phrase describe_run_length(struct text run);

/* "on db1, pid 4242", from a job's progress; "" if its worker has not said. */
struct phrase describe_place(struct text job);

/* How a command ended, from the result that `work` reports; "" for any other result. */
struct phrase describe_exit(struct text result);

/* Appends a payload as add_bare() does, but with only the names of a command's variables, since
 * their values may be secrets. */
void describe_payload(struct buffer *out, struct text payload);

/* One of its members, as in "2 timers". */
struct phrase describe_count(struct text object, const char *key, const char *noun);

/* Complains that there is no such timer, and is STATUS_NO_TIMER. `id` may be 0. */
enum status complain_of_no_timer(const char *name, int64_t id);
