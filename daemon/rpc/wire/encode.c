#include "daemon/rpc/wire/encode.h"

#include "daemon/core/requests/core.h"
#include "daemon/core/state/chain.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/skip_reader.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/schedule.h"
#include "daemon/core/state/withdrawn.h"
#include "proto/civil.h"

#define NOTIFICATION(method) "{\"jsonrpc\":\"2.0\",\"method\":\"" method "\",\"params\":"

static void emit_word(struct buffer *out, const char *word)
{
    emit_string(out, text_of(word));
}

void encode_reply_head(struct buffer *out, struct text id)
{
    EMIT(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    buffer_add(out, id.bytes ? id : TEXT("null"));
}

void encode_error(struct buffer *out, const struct fault *fault)
{
    EMIT(out, ",\"error\":{\"code\":");
    emit_integer(out, fault_kind_code(fault->kind));
    FIELD(out, "message", emit_word, fault->message);
    EMIT(out, ",\"data\":{\"kind\":");
    emit_word(out, fault_kind_name(fault->kind));
    if (fault->param[0])
        FIELD(out, "param", emit_word, fault->param);
    if (fault->has_index)
        FIELD(out, "index", emit_unsigned, fault->index);
    EMIT(out, "}}}");
}

static void open_with_identity(struct buffer *out, const struct timer *timer)
{
    OPEN(out, "name", emit_string, timer_name(timer));
    FIELD(out, "id", emit_unsigned, timer_id(timer));
}

void encode_remaining(struct buffer *out, nanos remaining)
{
    if (remaining == NEVER)
        EMIT(out, "null");
    else
        emit_seconds(out, remaining);
}

static void encode_due(struct buffer *out, const struct timer *timer)
{
    if (timer_is_stopped(timer) || schedule_remaining(timer) == NEVER)
        EMIT(out, "null");
    else
        emit_seconds(out, clock_public_time(timer->clock, schedule_due(timer)));
}

/* Where the next occurrence lies without its jitter. */
static void encode_nominal(struct buffer *out, const struct timer *timer)
{
    struct next next = {.due = timer->due, .lag = timer_annex(timer)->lag};
    struct stretch passed;
    if (timer_is_stopped(timer) && schedule_passed_dates(timer, &passed) && passed.after.exists)
        next = passed.after;
    if (timer->exhausted || next.due == NEVER)
        return;
    if (next.lag != 0)
        FIELD(out, "delay", emit_seconds, next.lag);
    if (clock_is_realtime(timer->clock))
        FIELD(out, "nominal", emit_seconds, clock_public_time(timer->clock, next.due - next.lag));
}

static void encode_key(struct buffer *out, const struct param *param)
{
    EMIT(out, ",\"");
    buffer_add(out, param->name);
    EMIT(out, "\":");
}

static void encode_number(struct buffer *out, const struct timer_spec *spec, enum timer_param id,
                          int64_t value)
{
    const struct param *param = &timer_params[id];
    const bool applies = !param->needs_queue || spec->queue.bytes;
    if (id == TIMER_PARAM_GRACE && spec->missed == MISSED_SKIP)
        value = spec_grace(spec);
    if (!applies || (value == param->fallback && !param->is_always_shown))
        return;
    encode_key(out, param);
    if (param->type == PARAM_WORD)
        emit_word(out, param->words[value]);
    else if (param->type == PARAM_BOOLEAN)
        emit_boolean(out, value);
    else if (param->type == PARAM_INTEGER)
        emit_integer(out, value);
    else
        emit_seconds(out, value);
}

static void encode_lines(struct buffer *out, struct text rest)
{
    EMIT(out, "[");
    struct text line;
    for (bool is_first = true; dates_next_line(&rest, &line); is_first = false) {
        buffer_add(out, is_first ? TEXT("") : TEXT(","));
        emit_string(out, line);
    }
    EMIT(out, "]");
}

/* A string, unless there are several. */
static void encode_expressions(struct buffer *out, struct text all)
{
    struct text rest = all;
    struct text line;
    dates_next_line(&rest, &line);
    (dates_next_line(&rest, &line) ? encode_lines : emit_string)(out, all);
}

/* As the value of a DTSTART line. */
static void encode_anchor(struct buffer *out, nanos anchor)
{
    const struct civil_date date = civil_date_of(floor_divide(anchor, DAY));
    buffer_printf(out, "\"%04d%02d%02dT000000\"", date.year, date.month, date.day);
}

static void encode_text(struct buffer *out, enum timer_param id, struct text value)
{
    if (!value.bytes || id == TIMER_PARAM_NAME)
        return;
    encode_key(out, &timer_params[id]);
    if (timer_params[id].type == PARAM_JSON)
        buffer_add(out, value);
    else if (timer_params[id].type == PARAM_LINES)
        encode_lines(out, value);
    else
        emit_string(out, value);
}

/* All but the name, which opens the object. */
static void encode_params(struct buffer *out, const struct timer_spec *spec)
{
    if (spec->start == START_AFTER)
        FIELD(out, "after", emit_seconds, spec->first);
    if (spec->start == START_AT)
        FIELD(out, "at", emit_seconds, spec->first);
    if (spec->start == START_CRON)
        FIELD(out, "cron", encode_expressions, spec->expression);
    if (spec->start == START_CALENDAR)
        FIELD(out, "calendar", encode_expressions, spec->expression);
    if (spec->start == START_RRULE)
        FIELD(out, "rrule", emit_string, spec->expression);
    if (spec->start == START_RRULE && spec->first != 0)
        FIELD(out, "dtstart", encode_anchor, spec->first);
    if (spec->start == START_BOOT)
        FIELD(out, "boot", emit_seconds, spec->first);
    if (spec->zone)
        FIELD(out, "tz", emit_word, zone_name(spec->zone));
    if (spec->zone && zone_is_missing(spec->zone))
        FIELD(out, "zone_missing", emit_boolean, true);
#define NUMBER_ROW(id, key, member, ...)                                                           \
    encode_number(out, spec, TIMER_PARAM_##id, (int64_t)spec->member);
#define TEXT_ROW(id, key, member, ...) encode_text(out, TIMER_PARAM_##id, spec->member);
#define OWN_ROW(...)
#include "proto/timer_params.def"
}

static void encode_last_run(struct buffer *out, const struct run *run)
{
    EMIT(out, "{");
    run_emit_outcome(out, run);
    EMIT(out, "}");
}

static void encode_skip_members(struct buffer *out, const struct skip *skip)
{
    FIELD(out, "seq", emit_unsigned, skip->seq);
    FIELD(out, "count", emit_unsigned, skip->count);
    FIELD(out, "due", emit_seconds, skip->due);
    FIELD(out, "reason", emit_word, skip_reason_words[skip->reason]);
}

void encode_skip(struct buffer *out, const struct skip *skip)
{
    OPEN(out, "id", emit_unsigned, skip->id);
    encode_skip_members(out, skip);
    EMIT(out, "}");
}

bool encode_job_is_unserved(const struct job *job)
{
    const struct road *road = job->lane->road;
    return job_is_open(job) && job->state != JOB_ASSIGNED &&
           (label_name(&road->label).bytes ? road->workers : job_queue(job)->workers) == 0;
}

static void encode_open_job(struct buffer *out, const struct job *job)
{
    const struct clock *monotonic = job_space(job)->kernel_clocks[KERNEL_MONOTONIC];
    const enum hold hold = job_hold(job);
    OPEN(out, "state", emit_word,
         job->state == JOB_ASSIGNED  ? "assigned"
         : job->state == JOB_BACKOFF ? "backoff"
                                     : "queued");
    FIELD(out, "since", emit_seconds, job->since);
    FIELD(out, "seq", emit_unsigned, job->firing.seq);
    FIELD(out, "attempt", emit_unsigned, job->attempt);
    if (job->state == JOB_BACKOFF)
        FIELD(out, "next_attempt", emit_seconds, clock_public_time(monotonic, job_deadline(job)));
    if (job->host)
        FIELD(out, "host", emit_word, job->host);
    if (encode_job_is_unserved(job))
        FIELD(out, "unserved", emit_boolean, true);
    if (hold != HOLD_NONE)
        FIELD(out, "held_by", emit_word, hold_words[hold]);
    if (hold == HOLD_KEY && job->lane->key->holder)
        FIELD(out, "holder", emit_string, timer_name(job->lane->key->holder->timer));
    if (job->progress.bytes)
        FIELD(out, "progress", buffer_add, job->progress);
    EMIT(out, "}");
}

/* Gives their number, the oldest first: those that `overlap` has moved aside, and then its own. */
static size_t find_open_jobs(const struct timer *timer,
                             const struct job *jobs[static LIMIT_OVERLAP])
{
    size_t count = 0;
    for (const struct timer *each = timer->withdrawn ? NULL : withdrawn_first(timer);
         each && count < LIMIT_OVERLAP; each = withdrawn_next(each))
        if (timer_is_overlap(each))
            jobs[count++] = timer_job(each);
    if (job_is_open(timer_job(timer)) && count < LIMIT_OVERLAP)
        jobs[count++] = timer_job(timer);
    return count;
}

static void encode_open_jobs(struct buffer *out, const struct timer *timer)
{
    const struct job *jobs[LIMIT_OVERLAP];
    const size_t count = find_open_jobs(timer, jobs);
    if (count > 0 || timer_job(timer)->state == JOB_FAILED)
        FIELD(out, "attempt", emit_unsigned, (count > 0 ? jobs[0] : timer_job(timer))->attempt);
    if (count > 0)
        FIELD(out, "job", encode_open_job, jobs[0]);
    if (count <= 1)
        return;
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, i == 0 ? TEXT(",\"jobs\":[") : TEXT(","));
        encode_open_job(out, jobs[i]);
    }
    EMIT(out, "]");
}

static void encode_history(struct buffer *out, const struct history *history)
{
    if (history->last.outcome != RUN_NONE)
        FIELD(out, "last_run", encode_last_run, &history->last);
    if (history->failures > 0)
        FIELD(out, "failures", emit_unsigned, history->failures);
    if (history->last_ok != 0)
        FIELD(out, "last_ok", emit_seconds, history->last_ok);
    if (history->is_unstarted)
        FIELD(out, "not_started", emit_boolean, true);
}

/* What only a timer with a queue has. */
static void encode_work(struct buffer *out, const struct timer *timer)
{
    if (timer_job(timer)) {
        encode_open_jobs(out, timer);
        encode_history(out, &timer_job(timer)->history);
    }
    if (timer->withdrawn) {
        const bool has_heir = table_find(&timer_space(timer)->timers, timer_name(timer)) != NULL;
        FIELD(out, "withdrawn", emit_word, has_heir ? "replaced" : "cancelled");
        return;
    }
    struct skip_reader skips = skip_reader_of(timer);
    struct skip skip;
    if (skip_reader_next(&skips, &skip))
        FIELD(out, "last_skip", encode_skip, &skip);
    if (watch_is_overdue(timer))
        FIELD(out, "overdue", emit_boolean, true);
}

/* Leaves the object open. */
static void open_timer(struct buffer *out, const struct timer *timer)
{
    const struct timer_spec spec = timer_spec_of(timer);
    const struct details *details = timer_details(timer);
    open_with_identity(out, timer);
    FIELD(out, "state", emit_word, timer_state_words[timer_state(timer)]);
    if (timer->group_paused)
        FIELD(out, "group_paused", emit_boolean, true);
    FIELD(out, "remaining", encode_remaining, schedule_remaining(timer));
    FIELD(out, "elapsed", emit_seconds, schedule_countdown(timer).elapsed);
    FIELD(out, "due", encode_due, timer);
    encode_nominal(out, timer);
    FIELD(out, "seq", emit_unsigned, details->seq);
    if (details->skipped > 0)
        FIELD(out, "skipped", emit_unsigned, details->skipped);
    if (spec.queue.bytes)
        encode_work(out, timer);
    if (chain_lacks_head(timer))
        FIELD(out, "head_missing", emit_boolean, true);
    encode_params(out, &spec);
}

void encode_timer(struct buffer *out, const struct timer *timer)
{
    open_timer(out, timer);
    EMIT(out, "}");
}

static void encode_tally(struct buffer *out, const struct job *job)
{
    const struct history_tally tally =
        job ? history_tally(&job->history) : (struct history_tally){0};
    OPEN(out, "ok", emit_unsigned, tally.ok);
    FIELD(out, "failed", emit_unsigned, tally.failed);
    EMIT(out, ",\"skipped\":");
    for (enum skip_reason reason = SKIP_PAUSED; reason < SKIP_REASON_COUNT; reason++) {
        buffer_printf(out, "%c\"%s\":", reason == SKIP_PAUSED ? '{' : ',',
                      skip_reason_words[reason]);
        emit_unsigned(out, tally.skipped[reason]);
    }
    EMIT(out, "}}");
}

void encode_counted_timer(struct buffer *out, const struct timer *timer)
{
    open_timer(out, timer);
    if (timer_spec_of(timer).job.history > 0)
        FIELD(out, "counts", encode_tally, timer_job(timer));
    EMIT(out, "}");
}

void encode_clock(struct buffer *out, const struct clock *clock)
{
    OPEN(out, "name", emit_string, clock_name(clock));
    FIELD(out, "now", emit_seconds, clock_public_time(clock, clock_now(clock)));
    FIELD(out, "manual", emit_boolean, clock->kind == OWN_MANUAL);
    FIELD(out, "scale", emit_seconds, clock->scale);
    FIELD(out, "paused", emit_boolean, clock->paused);
    FIELD(out, "frame", encode_frame, clock->position.frame);
    FIELD(out, "lifetime", emit_word, lifetime_words[clock->lifetime]);
    FIELD(out, "timers", emit_unsigned, clock_timer_count(clock));
    EMIT(out, "}");
}

void encode_frame(struct buffer *out, int64_t frame)
{
    if (frame == NO_FRAME)
        EMIT(out, "null");
    else
        emit_integer(out, frame);
}

struct fired encode_fired_of(const struct timer *timer, const struct firing *firing)
{
    const struct text clock =
        timer->clock->kind == KERNEL_OWNED ? (struct text){0} : clock_name(timer->clock);
    const struct text head = firing->cause > 0 ? timer_head(timer) : (struct text){0};
    return (struct fired){timer_id(timer), timer_name(timer), clock, head, timer_payload(timer),
                          *firing};
}

/* Timers that are due together fire in runs with the same three times, which are spelled once. */
static void encode_times(struct buffer *out, const struct firing *firing)
{
    static _Thread_local struct {
        nanos due, late, time;
        size_t length;
        char text[3 * sizeof ",\"late\":-9223372036.854775808"];
    } last;
    if (last.length > 0 && last.due == firing->due && last.late == firing->late &&
        last.time == firing->time) {
        buffer_add(out, (struct text){last.text, last.length});
        return;
    }
    const size_t start = out->length;
    FIELD(out, "due", emit_seconds, firing->due);
    FIELD(out, "late", emit_seconds, firing->late);
    FIELD(out, "time", emit_seconds, firing->time);
    last.due = firing->due;
    last.late = firing->late;
    last.time = firing->time;
    last.length = out->failed ? 0 : out->length - start;
    if (last.length > 0)
        memcpy(last.text, out->bytes + start, last.length);
}

static void encode_firing(struct buffer *out, const struct fired *fired)
{
    const struct firing *firing = &fired->firing;
    OPEN(out, "name", emit_string, fired->name);
    FIELD(out, "id", emit_unsigned, fired->id);
    FIELD(out, "seq", emit_unsigned, firing->seq);
    FIELD(out, "count", emit_unsigned, firing->count);
    encode_times(out, firing);
    FIELD(out, "serial", emit_unsigned, firing->serial);
    FIELD(out, "last", emit_boolean, firing->last);
    if (firing->skipped > 0)
        FIELD(out, "skipped", emit_unsigned, firing->skipped);
    if (fired->clock.bytes)
        FIELD(out, "clock", emit_string, fired->clock);
    if (firing->frame != NO_FRAME)
        FIELD(out, "frame", emit_integer, firing->frame);
    if (fired->head.bytes) {
        EMIT(out, ",\"cause\":");
        OPEN(out, "name", emit_string, fired->head);
        FIELD(out, "seq", emit_unsigned, firing->cause);
        EMIT(out, "}");
    }
    if (fired->payload.bytes)
        FIELD(out, "payload", buffer_add, fired->payload);
}

void encode_fired(struct buffer *out, const struct fired *fired)
{
    EMIT(out, NOTIFICATION("timer.fired"));
    encode_firing(out, fired);
    EMIT(out, "}}\n");
}

static void encode_assignment(struct buffer *out, const struct job *job)
{
    const struct fired fired = encode_fired_of(job->timer, &job->firing);
    encode_firing(out, &fired);
    FIELD(out, "queue", emit_string, queue_name(job_queue(job)));
    EMIT(out, ",\"job\":\"");
    emit_unsigned(out, job->number);
    EMIT(out, "\"");
    FIELD(out, "attempt", emit_unsigned, job->attempt);
    FIELD(out, "lease", emit_seconds, job_terms_of(job)->lease);
    const struct text key = label_name(&job->lane->key->label);
    if (key.bytes)
        FIELD(out, "key", emit_string, key);
}

static void encode_attempt(struct buffer *out, const struct job *job)
{
    open_with_identity(out, job->timer);
    FIELD(out, "seq", emit_unsigned, job->firing.seq);
    FIELD(out, "attempt", emit_unsigned, job->attempt);
}

static void encode_ending(struct buffer *out, struct text name, const struct ending *ending)
{
    OPEN(out, "name", emit_string, name);
    EMIT(out, ",");
    run_emit_members(out, &ending->run);
    FIELD(out, "final", emit_boolean, ending->is_final);
    if (ending->is_unanswered)
        FIELD(out, "unanswered", emit_boolean, true);
}

static void encode_revocation(struct buffer *out, const struct revocation *revocation)
{
    static const char *const reasons[] = {
        [REVOKED_ABORTED] = "aborted",
        [REVOKED_LEASE_EXPIRED] = "lease_expired",
        [REVOKED_CANCELLED] = "cancelled",
        [REVOKED_REPLACED] = "replaced",
    };
    EMIT(out, "{\"job\":\"");
    emit_unsigned(out, revocation->job_number);
    EMIT(out, "\"");
    FIELD(out, "reason", emit_word, reasons[revocation->reason]);
}

const char *encode_change_word(enum event_kind kind)
{
    static const char *const changes[] = {
        [EVENT_CREATED] = "created", [EVENT_REPLACED] = "replaced", [EVENT_UPDATED] = "updated",
        [EVENT_PAUSED] = "paused",   [EVENT_RESUMED] = "resumed",   [EVENT_CANCELLED] = "cancelled",
        [EVENT_EXPIRED] = "expired", [EVENT_FAILED] = "failed",
    };
    return changes[kind];
}

void encode_event(struct buffer *out, const struct event *event)
{
    const struct timer *timer = event->timer;
    if (event->kind == EVENT_FIRED) {
        EMIT(out, NOTIFICATION("timer.fired"));
        const struct fired fired = encode_fired_of(timer, &event->firing);
        encode_firing(out, &fired);
    } else if (event->kind == EVENT_ASSIGNED) {
        EMIT(out, NOTIFICATION("job.assigned"));
        encode_assignment(out, timer_job(timer));
    } else if (event->kind == EVENT_STARTED) {
        EMIT(out, NOTIFICATION("job.started"));
        encode_attempt(out, timer_job(timer));
        FIELD(out, "time", emit_seconds, timer_job(timer)->since);
    } else if (event->kind == EVENT_PROGRESS) {
        EMIT(out, NOTIFICATION("job.progress"));
        encode_attempt(out, timer_job(timer));
        FIELD(out, "progress", buffer_add, timer_job(timer)->progress);
    } else if (event->kind == EVENT_SKIPPED) {
        EMIT(out, NOTIFICATION("job.skipped"));
        OPEN(out, "name", emit_string, timer_name(timer));
        FIELD(out, "id", emit_unsigned, event->skip.id);
        encode_skip_members(out, &event->skip);
    } else if (event->kind == EVENT_ENDED) {
        EMIT(out, NOTIFICATION("job.ended"));
        encode_ending(out, timer_name(timer), &event->ending);
    } else if (event->kind == EVENT_REVOKED) {
        EMIT(out, NOTIFICATION("job.revoked"));
        encode_revocation(out, &event->revocation);
    } else {
        EMIT(out, NOTIFICATION("timer.changed"));
        open_with_identity(out, timer);
        FIELD(out, "time", emit_seconds, core_now(timer_space(timer)->core, KERNEL_REALTIME));
        FIELD(out, "change", emit_word, encode_change_word(event->kind));
    }
    EMIT(out, "}}\n");
}

void encode_dropped(struct buffer *out, uint64_t count)
{
    EMIT(out, NOTIFICATION("events.dropped"));
    OPEN(out, "count", emit_unsigned, count);
    EMIT(out, "}}\n");
}
