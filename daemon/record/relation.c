/* Which member of a record goes in which column.
 *
 * The names, the order and the words here belong to the stored format and to exports. A new column
 * goes at the end of its relation, with a step in each database's migration. The params' columns in
 * `terms` come from timer_params.def. */
#include "daemon/record/relation.h"

/* clang-format off */
static const char *const starts[] = {
    [START_EVERY] = "every", [START_AFTER] = "after", [START_AT] = "at", [START_CRON] = "cron",
    [START_CALENDAR] = "calendar", [START_BOOT] = "boot", [START_RRULE] = "rrule", NULL,
};
static const char *const job_states[JOB_STATE_COUNT + 1] = {
    [JOB_NONE] = "",           [JOB_PARKED] = "",           [JOB_READY] = "ready",
    [JOB_BACKOFF] = "backoff", [JOB_ASSIGNED] = "assigned", [JOB_FAILED] = "failed",
};
static const char *const outcomes[] = {
    [RUN_OK] = "ok", [RUN_RETRY] = "retry", [RUN_LEASE_EXPIRED] = "lease_expired",
    [RUN_WORKER_LOST] = "worker_lost", [RUN_FAILED] = "failed", [RUN_ABORTED] = "aborted",
    [RUN_INTERRUPTED] = "interrupted", NULL,
};

#define MEMBER(member) (((SOURCE *)NULL)->member)
#define COLUMN(key, cell_type, member_kind, member, ...) \
    {key, cell_type, member_kind, offsetof(SOURCE, member), sizeof(__typeof__(MEMBER(member))), \
     .rule = {.type = __VA_ARGS__}}
#define NUMBER(key, member, type, ...) \
    COLUMN(key, (type) == PARAM_WORD ? CELL_TEXT : CELL_INTEGER, \
           _Generic(MEMBER(member), uint64_t: MEMBER_COUNT, default: MEMBER_NUMBER), member, type, \
           __VA_ARGS__)
#define WORDS(key, member, ...) COLUMN(key, CELL_TEXT, MEMBER_TEXT, member, __VA_ARGS__)

#define REQUIRED .is_required = true
#define ID(key, member) NUMBER(key, member, PARAM_INTEGER, .most = LIMIT_EXACT_INTEGER, REQUIRED)
#define TALLY(key, member) NUMBER(key, member, PARAM_INTEGER, .most = INT64_MAX)
#define BITS(key, member) COLUMN(key, CELL_INTEGER, MEMBER_NUMBER, member, PARAM_INTEGER, \
                                 .least = INT64_MIN, .most = INT64_MAX)
#define BOOL(key, member) NUMBER(key, member, PARAM_BOOLEAN, .fallback = false)
#define TIME(key, member) NUMBER(key, member, PARAM_INSTANT, .fallback = 0)
#define REQUIRED_TIME(key, member) NUMBER(key, member, PARAM_INSTANT, REQUIRED)
#define FRAME(key, member) \
    NUMBER(key, member, PARAM_INTEGER, .most = INT64_MAX, .fallback = NO_FRAME)
#define NAME(key, member) WORDS(key, member, PARAM_NAME, REQUIRED)
#define NAMESPACE COLUMN("namespace", CELL_TEXT, MEMBER_NAMESPACE, space, PARAM_STRING, REQUIRED)
#define HOST(member) \
    COLUMN("host", CELL_TEXT, MEMBER_STRING, member, PARAM_STRING, .least = 1, \
           .most = LIMIT_NAME_BYTES)
#define LIST(member, fields, entry, count, most) \
    {"list", CELL_TEXT, MEMBER_LIST, offsetof(SOURCE, member), .rule = {REQUIRED}, \
     .list = &(const struct list_shape){fields, COUNT_OF(fields), sizeof(entry), \
         (ptrdiff_t)offsetof(SOURCE, count) - (ptrdiff_t)offsetof(SOURCE, member), most}}
#define FLAGS(key, words) {key, CELL_TEXT, MEMBER_FLAGS, .flags = (words)}
#define FLAG(word, member) {word, offsetof(SOURCE, member)}

#define SOURCE struct skip
static const struct column skip_fields[] = {
    TALLY("timer_id", id), TALLY("seq", seq), TALLY("count", count), TIME("due", due),
    NUMBER("reason", reason, PARAM_WORD, .words = skip_reason_words, .least = 1, REQUIRED),
};

#undef SOURCE
#define SOURCE struct owed
static const struct column owed_fields[] = {
    TALLY("seq", seq), TALLY("count", count), TALLY("skipped", skipped), TALLY("cause", cause),
    TIME("due", due), NUMBER("reason", reason, PARAM_WORD, .words = skip_reason_words),
    BOOL("from_pause", is_from_pause),
};

#undef SOURCE
#define SOURCE struct record
static const struct flag timer_flags[] = {
    FLAG("paused", timer.spec.paused), FLAG("held", timer.progress.group_paused),
    FLAG("begun", timer.progress.begun), FLAG("exhausted", timer.progress.exhausted),
    FLAG("shifted", timer.progress.shifted), FLAG("undated", timer.progress.undated),
    FLAG("done", timer.progress.done), FLAG("withdrawn", timer.progress.withdrawn),
    FLAG("overlap", timer.progress.is_overlap),
    FLAG("failure_reported", timer.progress.alerts.has_reported_failure),
    FLAG("overdue_reported", timer.progress.alerts.has_reported_overdue),
    FLAG("awaits_recovery", timer.progress.alerts.awaits_recovery), {0},
};
static const struct flag job_marks[] = {
    FLAG("begun", timer.job.has_begun), FLAG("awaits_touch", timer.job.awaits_touch),
    FLAG("confirmed", timer.job.is_confirmed), FLAG("unstarted", timer.job.is_unstarted),
    FLAG("given_up", timer.job.was_given_up), {0},
};
static const struct flag clock_flags[] = {
    FLAG("manual", clock.spec.manual), FLAG("paused", clock.spec.paused), {0},
};

/* These are in `timers` as they were when that row was written. A row in `progress` overrides them. */
#define DEADLINE_COLUMNS \
    REQUIRED_TIME("due", timer.progress.due), REQUIRED_TIME("span", timer.progress.span), \
    FLAGS("flags", timer_flags)

/* NOLINTBEGIN(bugprone-macro-parentheses): `run` is a member's path. */
#define RUN_COLUMNS(run) \
    NUMBER("outcome", run.outcome, PARAM_WORD, .words = outcomes, .least = RUN_OK, REQUIRED), \
    TIME("started", run.started), TIME("ended", run.ended), TALLY("timer_id", run.id), \
    TALLY("seq", run.seq), TALLY("attempt", run.attempt), TIME("due", run.due), \
    BOOL("result_dropped", run.result_dropped), \
    WORDS("result", run.result, PARAM_JSON, .most = LIMIT_RESULT_BYTES), \
    TALLY("count", run.count), HOST(run.host)
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct column timers[] = {
    ID("id", timer.id), NAMESPACE, NAME("name", timer.spec.name), NAME("clock", timer.spec.clock),
    NUMBER("start", timer.spec.start, PARAM_WORD, .words = starts, REQUIRED),
    REQUIRED_TIME("first", timer.spec.first), DEADLINE_COLUMNS,
    NUMBER("missed", timer.spec.missed, PARAM_WORD, .words = missed_words),
    NUMBER("priority", timer.spec.priority, PARAM_INTEGER, .least = INT8_MIN, .most = INT8_MAX),
    WORDS("payload", timer.spec.payload, PARAM_JSON, .most = LIMIT_PAYLOAD_BYTES),
    WORDS("queue", timer.spec.queue, PARAM_NAME),
};
static const struct column terms[] = {
    ID("id", timer.id), WORDS("expression", timer.spec.expression, PARAM_STRING),
    [TERMS_ZONE_COLUMN] = COLUMN("zone", CELL_TEXT, MEMBER_ZONE, timer.spec.zone, PARAM_STRING),
#define NUMBER_COLUMN(column, id, key, member, usual, ...) \
    [column] = NUMBER(key, timer.spec.member, __VA_ARGS__, .fallback = (usual)),
#define TEXT_COLUMN(column, id, key, member, ...) \
    [column] = WORDS(key, timer.spec.member, __VA_ARGS__),
#define NUMBER_ROW(...)
#define TEXT_ROW(...)
#define OWN_ROW(...)
#include "proto/timer_params.def"
};
static const struct column progress[] = {
    ID("id", timer.id), DEADLINE_COLUMNS, TALLY("seq", timer.progress.seq),
    TALLY("skipped", timer.progress.skipped), TIME("lag", timer.progress.lag),
    BITS("jitter_seed", timer.progress.jitter_seed), BITS("boot", timer.progress.boot),
    NUMBER("owed", timer.progress.backlog_count, PARAM_INTEGER, .most = LIMIT_BACKLOG),
    TIME("waiting_since", timer.progress.waiting_since),
    NUMBER("origin", timer.progress.origin, PARAM_INTEGER, .most = LIMIT_EXACT_INTEGER),
    TIME("fresh_at", timer.progress.alerts.fresh_at),
    TIME("reported_at", timer.progress.alerts.reported_at),
    TALLY("given_up", timer.progress.alerts.given_up),
};
static const struct column jobs[] = {
    ID("id", timer.id), NUMBER("state", timer.job.state, PARAM_WORD, .words = job_states),
    TALLY("attempt", timer.job.attempt), TALLY("number", timer.job.number),
    TIME("started", timer.job.started), TIME("deadline", timer.job.deadline),
    BOOL("aborted", timer.job.aborted), TALLY("failures", timer.job.failures),
    TIME("last_ok", timer.job.last_ok), TALLY("firing_seq", timer.job.firing.seq),
    TALLY("firing_count", timer.job.firing.count),
    TALLY("firing_skipped", timer.job.firing.skipped),
    TALLY("firing_serial", timer.job.firing.serial), TIME("firing_due", timer.job.firing.due),
    TIME("firing_late", timer.job.firing.late), TIME("firing_time", timer.job.firing.time),
    FRAME("firing_frame", timer.job.firing.frame), BOOL("firing_last", timer.job.firing.last),
    TALLY("firing_cause", timer.job.firing.cause), FLAGS("marks", job_marks), HOST(timer.job.host),
    TIME("opened", timer.job.opened), TIME("queue_paused", timer.job.queue_paused),
    TIME("start_by", timer.job.start_by),
    NUMBER("ok_seconds", timer.job.ok_seconds, PARAM_INTEGER, .most = INT32_MAX),
    WORDS("held_key", timer.job.held_key, PARAM_STRING, .least = 1, .most = LIMIT_NAME_BYTES),
};
static const struct column last_runs[] = {ID("id", timer.id), RUN_COLUMNS(timer.job.last_run)};
static const struct column skips[] = {
    ID("id", timer.id),
    LIST(timer.job.skips, skip_fields, struct skip, timer.job.skip_count, LIMIT_HISTORY),
};
/* It is not written again when it loses its first entries: `progress` says how many are left. */
static const struct column backlogs[] = {
    ID("id", timer.id),
    LIST(timer.progress.backlog, owed_fields, struct owed, timer.progress.backlog_count,
         LIMIT_BACKLOG),
};
static const struct column runs[] = {
    ID("id", run.timer_id), ID("number", run.number), RUN_COLUMNS(run.run),
};
static const struct column clocks[] = {
    NAMESPACE, NAME("name", clock.spec.name), FLAGS("flags", clock_flags),
    NUMBER("scale", clock.spec.scale, PARAM_SCALE, .least = SCALE_MIN, .most = SCALE_MAX, REQUIRED),
    REQUIRED_TIME("reading", clock.position.reading.whole),
    NUMBER("reading_billionths", clock.position.reading.billionths, PARAM_INTEGER,
           .most = SCALE_ONE - 1),
    REQUIRED_TIME("since", clock.position.since), FRAME("frame", clock.position.frame),
};
static const struct column paused_groups[] = {NAMESPACE, NAME("name", group)};
static const struct column queues[] = {
    NAMESPACE, NAME("name", queue.name), TALLY("concurrency", queue.flow.settings.concurrency),
    TALLY("rate", queue.flow.settings.rate),
    NUMBER("per", queue.flow.settings.per, PARAM_DURATION, .fallback = 0),
    TALLY("burst", queue.flow.settings.burst),
    TALLY("key_concurrency", queue.flow.settings.key_concurrency),
    BOOL("paused", queue.flow.pause.is_running), TIME("resumes_at", queue.flow.resumes_at),
    TIME("full_at", queue.flow.full_at), TIME("paused_since", queue.flow.pause.since),
    TIME("paused_for", queue.flow.pause.total),
};
static const struct column accounts[] = {
    NAMESPACE, WORDS("name", account.name, PARAM_STRING, .most = LIMIT_NAME_BYTES),
    BOOL("held", account.is_held),
};

#undef SOURCE
#define SOURCE struct footing
static const struct column anchor[] = {
    NUMBER("id", id, PARAM_INTEGER, .least = 1, .most = 1, REQUIRED),
    COLUMN("boot_id", CELL_TEXT, MEMBER_CHARS, anchor.boot.text, PARAM_STRING),
    REQUIRED_TIME("boottime", anchor.now.of[KERNEL_BOOTTIME]),
    REQUIRED_TIME("monotonic", anchor.now.of[KERNEL_MONOTONIC]),
    REQUIRED_TIME("realtime", anchor.now.of[KERNEL_REALTIME]),
    REQUIRED_TIME("boottime_offset", anchor.offset.of[KERNEL_BOOTTIME]),
    REQUIRED_TIME("monotonic_offset", anchor.offset.of[KERNEL_MONOTONIC]),
    BOOL("wall_was_set", anchor.wall_was_set), ID("id_mark", marks.id),
    ID("serial_mark", marks.serial), BOOL("fake_time", is_fake_time),
};

#define SHAPE(relation, keys, kind) \
    {#relation, relation, COUNT_OF(relation), keys, kind, (kind) == RECORD_TIMER || (kind) == RECORD_RUN}

#define NUMBER_COLUMN(...)
#define TEXT_COLUMN(...)
#define NUMBER_ROW(id, ...) (UINT64_C(1) << TIMER_PARAM_##id) | /* NOLINT(bugprone-macro-parentheses) */
#define TEXT_ROW NUMBER_ROW
#define OWN_ROW(...)
_Static_assert((
#include "proto/timer_params.def"
    0) == (PARAM_BIT(NAME) | PARAM_BIT(CLOCK) | PARAM_BIT(MISSED) | PARAM_BIT(PRIORITY) |
           PARAM_BIT(PAUSED) | PARAM_BIT(PAYLOAD) | PARAM_BIT(QUEUE) | PARAM_BIT(LIFETIME)),
    "a param that is not in timers must be a NUMBER_COLUMN or a TEXT_COLUMN, or it is not stored");
/* clang-format on */

const struct relation_shape relation_shapes[RELATION_COUNT] = {
    [RELATION_TIMERS] = SHAPE(timers, 1, RECORD_TIMER),
    [RELATION_TERMS] = SHAPE(terms, 1, RECORD_TIMER),
    [RELATION_PROGRESS] = SHAPE(progress, 1, RECORD_TIMER),
    [RELATION_JOBS] = SHAPE(jobs, 1, RECORD_TIMER),
    [RELATION_LAST_RUNS] = SHAPE(last_runs, 1, RECORD_TIMER),
    [RELATION_SKIPS] = SHAPE(skips, 1, RECORD_TIMER),
    [RELATION_BACKLOGS] = SHAPE(backlogs, 1, RECORD_TIMER),
    [RELATION_RUNS] = SHAPE(runs, 2, RECORD_RUN),
    [RELATION_CLOCKS] = SHAPE(clocks, 2, RECORD_CLOCK),
    [RELATION_PAUSED_GROUPS] = SHAPE(paused_groups, 2, RECORD_GROUP_PAUSED),
    [RELATION_QUEUES] = SHAPE(queues, 2, RECORD_QUEUE),
    [RELATION_ACCOUNTS] = SHAPE(accounts, 1, RECORD_ACCOUNT),
    [RELATION_ANCHOR] = {"anchor", anchor, COUNT_OF(anchor), .key_columns = 1},
};

char *relation_pack(char *packed, enum relation relation, const void *source)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    return cells_pack(packed, shape->column, shape->columns, source);
}

static bool has_terms(const struct timer_spec *spec)
{
    bool has_any = spec->expression.bytes || spec->zone;
#define NUMBER_COLUMN(column, id, key, member, usual, ...) has_any |= spec->member != (usual);
#define TEXT_COLUMN(column, id, key, member, ...) has_any |= spec->member.bytes != NULL;
#define NUMBER_ROW(...)
#define TEXT_ROW(...)
#define OWN_ROW(...)
#include "proto/timer_params.def"
    return has_any;
}

bool relation_is_needed(enum relation relation, const struct timer_record *timer)
{
    const struct progress *moved = &timer->progress;
    const struct job_record *job = &timer->job;
    if (relation == RELATION_TERMS)
        return has_terms(&timer->spec);
    if (relation == RELATION_PROGRESS)
        return moved->seq || moved->skipped || moved->lag || moved->jitter_seed || moved->boot ||
               moved->backlog_count || moved->waiting_since || moved->origin ||
               moved->alerts.fresh_at || moved->alerts.reported_at || moved->alerts.given_up;
    if (relation == RELATION_BACKLOGS)
        return moved->backlog_count > 0;
    if (!timer->spec.queue.bytes)
        return false;
    if (relation == RELATION_JOBS)
        return job->state != JOB_NONE || job->firing.serial || job->failures || job->last_ok ||
               job->is_unstarted || job->was_given_up;
    return relation == RELATION_SKIPS ? job->skip_count > 0 : job->last_run.outcome != RUN_NONE;
}
