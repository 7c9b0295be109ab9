#include "daemon/core/state/spec.h"

#include "daemon/core/state/jobs/job.h"
#include "proto/command_payload.h"

const struct timer_spec timer_spec_defaults = {
#define NUMBER_ROW(id, key, member, usual, ...) .member = (usual),
#define TEXT_ROW(...)
#define OWN_ROW(...)
#include "proto/timer_params.def"
};

static nanos period_of(const struct timer_spec *spec)
{
    return spec->job.rest != NO_PERIOD ? spec->job.rest : spec->terms.every;
}

bool spec_repeats(const struct timer_spec *spec)
{
    return spec->calendar || period_of(spec) != NO_PERIOD || spec->start == START_BOOT ||
           spec->rare.texts.follows.bytes;
}

bool spec_needs_realtime(const struct timer_spec *spec)
{
    return spec_dates(spec) || spec->start == START_AT || spec->rare.start != NO_START;
}

nanos spec_usual_lease(struct text queue, bool is_fleet)
{
    return is_fleet && command_payload_is_for_queue(queue) ? 5 * MINUTE
                                                           : timer_spec_defaults.job.lease;
}

static bool check_period(nanos every, const struct clock *clock, struct fault *fault)
{
    const bool is_manual = clock->kind == OWN_MANUAL;
    if (every == NO_PERIOD || every >= SHORTEST_PERIOD || (every == 0 && is_manual))
        return true;
    return REFUSE_PARAM(fault, "every", "every must be at least 100us; %s",
                        is_manual ? "0 means once in every tick"
                                  : "0, for every tick, is only for a manual clock");
}

static bool check_machine(const struct timer_spec *spec, const struct clock *clock,
                          struct fault *fault)
{
    const bool is_kernels = clock->kind == KERNEL_OWNED;
    if (spec->start == START_BOOT && (!is_kernels || clock->kernel == KERNEL_REALTIME))
        return REFUSE_PARAM(fault, "clock", "boot needs the clock boottime or monotonic");
    if (spec->wake && (!is_kernels || clock->kernel == KERNEL_MONOTONIC))
        return REFUSE_PARAM(
            fault, "wake", "wake needs the clock boottime or realtime, which go on during suspend");
    return true;
}

static bool check_follower(const struct timer_spec *spec, struct fault *fault)
{
    if (!spec->rare.texts.follows.bytes)
        return true;
    if (spec->start > START_AFTER || period_of(spec) != NO_PERIOD || spec->terms.until != NEVER ||
        spec->terms.jitter > 0 || spec->rare.start != NO_START || spec->wake)
        return REFUSE_PARAM(fault, "follows",
                            "follows is a schedule of its own; it takes after and times, but no "
                            "other schedule, and no start, until, jitter or wake");
    return !text_equal(spec->rare.texts.follows, spec->name) ||
           REFUSE_PARAM(fault, "follows", "a timer cannot follow itself");
}

static bool is_one_line(struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.bytes[i] < ' ')
            return false;
    return true;
}

static bool check_rare(const struct timer_spec *spec, struct fault *fault)
{
    const struct rare_terms *rare = &spec->rare;
    const bool has_own_first = spec->start == START_AFTER || spec->start == START_AT;
    if (rare->start != NO_START && (has_own_first || spec->start == START_BOOT))
        return REFUSE_PARAM(fault, "start",
                            "start cannot go with after, at or boot, which say when it starts");
    if (rare->max_wait != NO_PERIOD && (!has_own_first || rare->texts.follows.bytes))
        return REFUSE_PARAM(fault, "max_wait",
                            "max_wait bounds after or at, and needs one of them");
    if (rare->fixed_jitter && spec->terms.jitter == 0)
        return REFUSE_PARAM(fault, "fixed_jitter", "fixed_jitter needs jitter");
    if (rare->texts.description.length > LIMIT_DESCRIPTION_BYTES ||
        !is_one_line(rare->texts.description))
        return REFUSE_PARAM(fault, "description", "description must be one line of at most 1 KiB");
    if (rare->texts.source.length > LIMIT_SOURCE_BYTES)
        return REFUSE_PARAM(fault, "source", "source must be a path of at most 4 KiB");
    return check_follower(spec, fault);
}

static bool check_job(const struct timer_spec *spec, struct fault *fault)
{
    const struct job_terms *job = &spec->job;
    if (job->rest != NO_PERIOD &&
        (!spec->queue.bytes || spec->terms.every != NO_PERIOD || spec->calendar))
        return REFUSE_PARAM(fault, "rest",
                            "rest needs a queue, and cannot go with every or a calendar");
    if (job->rest != NO_PERIOD && job->overlap > 1)
        return REFUSE_PARAM(fault, "overlap",
                            "overlap cannot go with rest, which waits for each job");
    const char *alert = job->alert_after > 1   ? "alert_after"
                        : job->alert_every > 0 ? "alert_every"
                        : job->alert_recovery  ? "alert_recovery"
                                               : NULL;
    return !alert || spec->failure_queue.bytes ||
           REFUSE_PARAM(fault, alert, "%s needs a failure_queue, or a command's on_failure", alert);
}

bool spec_check(const struct timer_spec *spec, const struct clock *clock, struct fault *fault)
{
    const struct terms *terms = &spec->terms;
    if (spec->start == START_EVERY && !spec_repeats(spec))
        return REFUSE_PARAM(
            fault, "after",
            "a timer needs one of after, at, every, rest, cron, calendar, rrule, boot or follows");
    if (spec->days_off && (terms->every == NO_PERIOD || spec->start == START_BOOT))
        return REFUSE_PARAM(
            fault, "exclude",
            "exclude needs cron, calendar, rrule or every, and cannot go with boot");
    if (spec->calendar && terms->every != NO_PERIOD)
        return REFUSE_PARAM(fault, "every",
                            "a calendar is a schedule of its own, and takes no every");
    if (!check_rare(spec, fault) || !check_job(spec, fault))
        return false;
    if (spec_needs_realtime(spec) && !clock_is_realtime(clock))
        return REFUSE_PARAM(
            fault, "clock",
            "at, start, exclude and calendars need the realtime clock; on others, use after");
    if (terms->until != NEVER && !clock_is_realtime(clock))
        return REFUSE_PARAM(fault, "until",
                            "until needs the realtime clock; set clock to realtime, or use times");
    if (terms->times > 1 && !spec_repeats(spec))
        return REFUSE_PARAM(fault, "times", "times above 1 needs every, cron, calendar or rrule");
    if (spec->missed != MISSED_SKIP && terms->grace != SECOND &&
        spec_grace(spec) != grace_in_force(USUAL_GRACE, spec->queue.bytes))
        return REFUSE_PARAM(fault, "grace", "grace applies only when missed is skip");
    if (terms->jitter > 0 && terms->every == 0)
        return REFUSE_PARAM(fault, "jitter", "a timer that fires in every tick cannot have jitter");
    if (spec->lifetime != LIFETIME_DEFAULT && spec->lifetime > clock->lifetime)
        return REFUSE_PARAM(fault, "lifetime",
                            "a timer cannot outlive its clock, whose lifetime is %s",
                            lifetime_words[clock->lifetime]);
    return check_period(terms->every, clock, fault) && check_machine(spec, clock, fault);
}

bool spec_check_command(const struct timer_spec *spec, struct fault *fault)
{
    if (!text_equal(spec->queue, TEXT(RUN_QUEUE_NAME)))
        return true;
    const struct command_payload command = command_payload_read(spec->payload);
    if (command_payload_check_spelling(&command, fault))
        return true;
    fault_blame(fault, "payload");
    return false;
}

/* Spells out the defaults that depend on other params. */
static struct timer_spec defaulted(struct timer_spec spec)
{
    if (spec.start == START_EVERY) {
        spec.start = START_AFTER;
        spec.first = nanos_max(0, period_of(&spec));
    }
    spec.terms.grace = spec.missed == MISSED_SKIP ? spec_grace(&spec) : USUAL_GRACE;
    if (!spec_repeats(&spec))
        spec.terms.times = 1;
    return spec;
}

struct dates_source spec_dates_source(const struct timer_spec *spec, struct zones *zones)
{
    return (struct dates_source){
        .syntax = spec->start == START_CRON       ? DATES_CRON
                  : spec->start == START_CALENDAR ? DATES_CALENDAR
                  : spec->start == START_RRULE    ? DATES_RRULE
                                                  : DATES_PERIOD,
        .expression = spec->expression,
        .exclude = spec->exclude,
        .zones = zones,
        .zone = spec->zone,
        .start = spec->rare.start,
        .anchor = spec->first,
    };
}

uint64_t spec_start_param(enum start start)
{
    static const uint64_t bits[] = {
        [START_AFTER] = PARAM_BIT(AFTER), [START_AT] = PARAM_BIT(AT),
        [START_CRON] = PARAM_BIT(CRON),   [START_CALENDAR] = PARAM_BIT(CALENDAR),
        [START_BOOT] = PARAM_BIT(BOOT),   [START_RRULE] = PARAM_BIT(RRULE),
    };
    return bits[start];
}

static uint64_t start_differences(const struct timer_spec *a, const struct timer_spec *b)
{
    if (a->start != b->start)
        return spec_start_param(a->start) | spec_start_param(b->start);
    if (!a->calendar)
        return a->first == b->first ? 0 : spec_start_param(a->start);
    /* Where `exclude` is the same, it is a rule's EXDATE that takes out other days. */
    const bool is_same = dates_equal_but_for_exclusion(a->calendar, b->calendar) &&
                         (!text_equal(dates_exclude(a->calendar), dates_exclude(b->calendar)) ||
                          dates_exclude_same_days(a->calendar, b->calendar));
    return (is_same ? 0 : spec_start_param(a->start)) | (a->zone == b->zone ? 0 : PARAM_BIT(TZ));
}

uint64_t spec_differences(const struct timer_spec *one, const struct timer_spec *other)
{
    const struct timer_spec a = defaulted(*one);
    const struct timer_spec b = defaulted(*other);
    uint64_t differences = start_differences(&a, &b);
#define NUMBER_ROW(id, key, member, ...) differences |= a.member == b.member ? 0 : PARAM_BIT(id);
#define TEXT_ROW(id, key, member, ...)                                                             \
    differences |= text_equal(a.member, b.member) ? 0 : PARAM_BIT(id);
#define OWN_ROW(...)
#include "proto/timer_params.def"
    if (spec_dates(&a) && spec_dates(&b) && dates_exclude_same_days(spec_dates(&a), spec_dates(&b)))
        differences &= ~PARAM_BIT(EXCLUDE);
    if (a.days_off && b.days_off && a.zone != b.zone)
        differences |= PARAM_BIT(TZ);
    return differences;
}

uint64_t spec_ignored(const struct timer_spec *current, const struct timer_spec *given)
{
    /* With the timer's own period, so that the defaults which depend on that come out the same. */
    struct timer_spec wanted = *given;
    wanted.terms.every = current->terms.every;
    if (!(given->given & PARAM_BIT(REST)))
        wanted.job.rest = current->job.rest;
    if (!(given->given & START_PARAMS)) {
        wanted.start = current->start;
        wanted.calendar = current->calendar;
    }
    uint64_t differences = spec_differences(current, &wanted);
    if (given->terms.times > 1 && given->terms.times != current->terms.times)
        differences |= PARAM_BIT(TIMES);
    return differences & given->given & ~PARAM_BIT(PAYLOAD);
}
