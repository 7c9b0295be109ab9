#include "client/cli/transfer/plain_export.h"

#include "client/common/describe.h"
#include "proto/reader.h"

/* These say what is left of the schedule, and so cannot simply be copied. */
#define WORKED_OUT                                                                                 \
    (PARAM_BIT(NAME) | PARAM_BIT(AFTER) | PARAM_BIT(AT) | PARAM_BIT(TZ) | PARAM_BIT(TIMES) |       \
     PARAM_BIT(PAUSED))
#define OF_SCHEDULE (REPEATING_PARAMS | timer_params_with(TRAIT_OF_DATES_AHEAD))

/* Puts the next occurrence without the jitter that an import adds again. False if it may move: an
 * import gives a calendar its next date, even if it was shifted or is still to fire for one. */
static bool put_next(struct buffer *params, struct text timer, uint64_t given)
{
    const nanos remaining = field_seconds(timer, "remaining");
    const nanos delay = field_seconds(timer, "delay");
    if (given & CALENDAR_PARAMS)
        return remaining == 0 || !field_exists(timer, "delay") ||
               (delay > 0 && delay <= nanos_min(remaining, field_seconds(timer, "jitter")));
    if (field_exists(timer, "nominal"))
        put_seconds(params, "at", field_seconds(timer, "nominal"));
    else
        put_seconds(params, "after", nanos_min(nanos_max(remaining - delay, 0), DURATION_MAX));
    return delay <= remaining;
}

/* A rule with no DTSTART would otherwise count from the day of the import. */
static void put_rule(struct buffer *params, struct text timer)
{
    struct buffer rule = {0};
    buffer_printf(&rule, "DTSTART:%s\n", field_phrase(timer, "dtstart").text);
    struct buffer own = {0};
    add_bare(&own, scan_find(timer, "rrule"));
    buffer_add(&rule, text_trimmed(buffer_text(&own)));
    put_string(params, "rrule", string_of(&rule));
    buffer_free(&own);
    buffer_free(&rule);
}

static int64_t times_left(struct text timer)
{
    return field_integer(timer, "times") - field_integer(timer, "seq");
}

unsigned plain_export_put(struct buffer *params, struct text timer)
{
    const uint64_t given = param_set_of(timer);
    const bool has_job = field_is(timer, "state", "waiting");
    const bool has_next = field_exists(timer, "remaining");
    /* These have no deadline while they wait for a job to end, the next boot, or their head. */
    const bool goes_on = given & (PARAM_BIT(REST) | PARAM_BIT(BOOT) | PARAM_BIT(FOLLOWS)) &&
                         !field_is(timer, "state", "done") &&
                         (!(given & PARAM_BIT(TIMES)) || times_left(timer) > 0);
    if ((!has_next && !has_job && !goes_on) || field_is(timer, "lifetime", "connection"))
        return 1U << LOSS_TIMER;

    bool is_exact = !(has_next && given & PARAM_BIT(FOLLOWS));
    param_set_copy(params, timer, PARAM_BIT(NAME));
    if (!has_next && !goes_on)
        put_seconds(params, "after", 0); /* all that is left is a job not yet done */
    else if (given & PARAM_BIT(FOLLOWS))
        param_set_copy(params, timer, PARAM_BIT(AFTER));
    else if (has_next && !(given & PARAM_BIT(BOOT)))
        is_exact = put_next(params, timer, given);
    const uint64_t anchored = has_next && field_exists(timer, "dtstart") ? PARAM_BIT(RRULE) : 0;
    if (anchored)
        put_rule(params, timer);
    if (has_next || goes_on)
        param_set_copy(params, timer,
                       (OF_SCHEDULE & ~anchored) | (given & ZONED_PARAMS ? PARAM_BIT(TZ) : 0));
    if ((has_next || goes_on) && given & REPEATING_PARAMS && given & PARAM_BIT(TIMES))
        put_integer(params, "times", nanos_max(times_left(timer), 1));
    param_set_copy(params, timer, ~(WORKED_OUT | OF_SCHEDULE | OTHER_MEMBERS));
    put_flag(params, "paused", timer_is_paused(timer));
    return (unsigned)has_job << LOSS_JOB | (unsigned)field_exists(timer, "last_run") << LOSS_RUNS |
           (unsigned)field_is_true(timer, "group_paused") << LOSS_GROUP_PAUSE |
           (unsigned)timer_is_on_own_clock(timer) << LOSS_OWN_CLOCK |
           (unsigned)!is_exact << LOSS_DATE;
}
