/* Keeps the books of a core that is driven by lines of script (see driver/script.h).
 *
 * The books count what comes due by themselves, from each timer's params and the time. Events tell
 * them what was settled, and a census of the core tells what is still open. After every step the
 * two sides must be equal, and the queues must have kept their promises. All timers are durable
 * and have a queue, and the wall clock is never stepped: the naive scheduler covers the rest. */
#pragma once

#include "daemon/core/state/jobs/job.h"
#include "tests/unit/core/driver/driver.h"
#include "tests/unit/core/driver/words.h"

enum {
    NAMES = 7,
    QUEUES = 2,
    MOST_JOBS = 64,
    WORD = 8,
    LONG_HISTORY = 200,
};

extern const char *const timer_names[NAMES];
extern const char *const queue_names[QUEUES];

static inline nanos wall_now(void)
{
    return driver.kernel.of[KERNEL_REALTIME];
}

/* census.c: what is open in the core. */
struct open_job {
    int name, queue;
    int worker; /* its connection, or -1 */
    enum job_state state;
    bool is_discarded, is_stopped, is_aborted, has_begun;
    int8_t priority;
    uint64_t seq, count, serial, number;
    char key[WORD], runs_on[WORD];
};

struct census {
    struct open_job jobs[MOST_JOBS];
    size_t count;
};

static inline const struct open_job *census_end(const struct census *census)
{
    return census->jobs + census->count;
}

/* -1 for a timer of which no books are kept. */
int name_of(const struct timer *timer);
int queue_of(struct text name);
struct timer *timer_named(int name);
struct open_job census_describe(const struct job *job);
void census_take(struct census *census);

/* Occurrences that the core knows to have come, and has neither fired nor skipped. */
uint64_t census_unfired(const struct timer *timer);

/* dates.c: what comes due for one timer. */
struct plan {
    enum start start;
    nanos first, every, cron, rest, until, max_wait; /* `cron` is a period that divides the hour */
    uint64_t times;
    int head;
    bool is_realtime;
};

struct dates_due {
    struct plan plan;
    uint64_t came;
    nanos next, last; /* on the wall clock, before jitter */
    nanos counted_to, first_set;
    bool has_begun, is_stopped, has_head_ended;
};

/* `old` is what it replaces, if that has not fired. */
void dates_begin(struct dates_due *dates, const struct timer *timer, const struct dates_due *old);
void dates_catch_up(struct dates_due *dates);

/* `is_numbered` is whether all that came had been given a seq before the edit. */
void dates_edit(struct dates_due *dates, const struct timer *timer, bool is_numbered);
void dates_add(struct dates_due *dates, uint64_t count);
bool dates_are_over(const struct dates_due *dates);
void dates_begin_rest(struct dates_due *dates);

/* ledger.c: the rule. */
struct account {
    uint64_t id; /* 0 if the name has no timer */
    struct dates_due dates;
    uint64_t succeeded, given_up, skipped;
    uint64_t last_given_up;
    uint64_t numbered, records, most_overlap;
    bool was_stopped, keeps_all_records, has_ended;
};

/* promises.c: the queues. */
struct limits {
    int64_t concurrency, each, rate, burst;
    nanos paused_until, counted_to;
    nanos lacking; /* tokens, of which one is a MINUTE */
};

/* All that a crash takes back to the last save. */
struct books {
    struct account accounts[NAMES];
    struct limits limits[QUEUES];
};

extern struct books books;

/* As it was before the step in progress. */
extern struct census before;

struct totals {
    uint64_t steps, succeeded, given_up, followed, skipped[SKIP_UPSTREAM + 1], held[HOLD_KEY + 1];
};

extern struct totals totals;

void ledger_catch_up(void);
void ledger_note(const struct event *event);
void ledger_note_trigger(int name);
void ledger_note_retry(int name);
void ledger_note_import(void);
void ledger_check(const struct census *now);
void ledger_check_at_rest(const struct census *now);

/* Whether `if_exists: throttle` must keep the name's timer. */
bool ledger_is_ahead(int name);

void promises_forget_workers(void);
void promises_note_request(const struct words *words);
void promises_note(const struct event *event);

/* A change under a name, other than an edit, may take the lane of its waiting job to the back. */
void promises_note_change(int name);
void promises_note_census(const struct census *now);
void promises_check_at_rest(const struct census *now);

/* play.c */
void play_start(void);

/* Beside the script's commands, there are "import", and "limit BYTES" for the room that is left. */
void play(const char *line);

/* Notes that the books are wrong. Only the first complaint is kept. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Or NULL. */
const char *play_complaint(void);

/* moves.c: a random run, which ends early at a complaint. */
void play_at_random(uint64_t seed, void (*play_line)(const char *line));
