#include "client/cli/transfer/remainder.h"

#include "client/common/describe.h"

/* How far `remaining`, added to a later reading of the clock, may be from the true date. */
#define READING_SLACK SECOND

/* These say what is left of the schedule, and so cannot simply be copied. */
#define WORKED_OUT                                                                                 \
    (PARAM_BIT(NAME) | PARAM_BIT(AFTER) | PARAM_BIT(AT) | PARAM_BIT(TZ) | PARAM_BIT(TIMES) |       \
     PARAM_BIT(PAUSED))
/* These have no meaning once no occurrence is left. */
#define OF_SCHEDULE                                                                                \
    (CALENDAR_PARAMS | PARAM_BIT(EVERY) | PARAM_BIT(REST) | PARAM_BIT(BOOT) | PARAM_BIT(UNTIL) |   \
     PARAM_BIT(JITTER) | PARAM_BIT(MISSED) | PARAM_BIT(GRACE))
#define REPEATING (CALENDAR_PARAMS | PARAM_BIT(EVERY) | PARAM_BIT(REST) | PARAM_BIT(BOOT))

/* The next occurrence as a date or a wait, without the jitter that an import adds again. */
struct occurrence {
    nanos time;
    bool is_exact;
};

/* A paused timer shows no date, so that on its own grid is used unless it has been shifted off. */
static bool find_on_grid(struct text timer, const struct members *members, nanos seen, nanos *date)
{
    const bool has_due = field_exists(timer, "due");
    const nanos slack = has_due ? 0 : READING_SLACK;
    const nanos every = seconds_of(MEMBER(members, EVERY));
    *date = seconds_of(MEMBER(members, AT));
    if (!(members->given & PARAM_BIT(AT)) || *date > seen + slack)
        return false;
    if (every > 0 && seen > *date)
        *date += (seen - *date) / every * every;
    const bool is_overdue = !has_due && field_seconds(timer, "remaining") == 0;
    return seen - *date <= seconds_of(MEMBER(members, JITTER)) + slack || is_overdue;
}

/* The whole wait is the one that was asked for and the jitter, unless the timer has been shifted.
 */
static bool find_jitter(struct text timer, const struct members *members, nanos *lag)
{
    const nanos jitter = seconds_of(MEMBER(members, JITTER));
    *lag = 0;
    if (jitter == 0)
        return true;
    const bool is_first = members->given & PARAM_BIT(AFTER) &&
                          (field_integer(timer, "seq") == 0 || !(members->given & REPEATING));
    const struct text asked = is_first                           ? MEMBER(members, AFTER)
                              : members->given & PARAM_BIT(REST) ? MEMBER(members, REST)
                                                                 : MEMBER(members, EVERY);
    const nanos excess =
        nanos_add(field_seconds(timer, "elapsed"), field_seconds(timer, "remaining")) -
        seconds_of(asked);
    if (!asked.bytes || excess < 0 || excess > jitter)
        return false;
    *lag = excess;
    return true;
}

static struct occurrence next_of(struct text timer, const struct members *members, bool is_dated)
{
    const nanos remaining = field_seconds(timer, "remaining");
    const nanos seen = !is_dated                    ? remaining
                       : field_exists(timer, "due") ? field_seconds(timer, "due")
                                                    : nanos_add(moment_now(), remaining);
    nanos time;
    nanos lag;
    if (!is_dated || !find_on_grid(timer, members, seen, &time)) {
        if (!find_jitter(timer, members, &lag))
            return (struct occurrence){seen, false};
        time = seen - lag;
    }
    const bool is_pending = members->given & PARAM_BIT(JITTER) && seen - time > remaining;
    return (struct occurrence){nanos_max(time, 0), !is_pending};
}

/* False if the next occurrence may move. */
static bool put_next(struct buffer *params, struct text timer, const struct members *members)
{
    const bool is_dated = members_value_is(MEMBER(members, CLOCK), "realtime");
    const struct occurrence next = next_of(timer, members, is_dated);
    put_seconds(params, is_dated ? "at" : "after",
                is_dated ? next.time : nanos_min(next.time, DURATION_MAX));
    return next.is_exact;
}

static int64_t times_left(struct text timer)
{
    return field_integer(timer, "times") - field_integer(timer, "seq");
}

unsigned remainder_put(struct buffer *params, struct text timer)
{
    const struct members members = members_of(timer);
    const bool has_job = field_is(timer, "state", "waiting");
    const bool has_next = field_exists(timer, "remaining");
    /* These have no deadline while they wait for a job to end, or for the next boot. */
    const bool goes_on = members.given & (PARAM_BIT(REST) | PARAM_BIT(BOOT)) &&
                         !field_is(timer, "state", "done") &&
                         (!(members.given & PARAM_BIT(TIMES)) || times_left(timer) > 0);
    if ((!has_next && !has_job && !goes_on) ||
        members_value_is(MEMBER(&members, LIFETIME), "connection"))
        return 1U << REMAINDER_TIMER;

    bool is_exact = true;
    members_put(params, &members, PARAM_BIT(NAME));
    if (!has_next && !goes_on)
        put_seconds(params, "after", 0); /* all that is left is a job not yet done */
    else if (members.given & CALENDAR_PARAMS)
        members_put(params, &members, PARAM_BIT(TZ));
    else if (has_next && !(members.given & PARAM_BIT(BOOT)))
        is_exact = put_next(params, timer, &members);
    if (has_next || goes_on)
        members_put(params, &members, OF_SCHEDULE);
    if ((has_next || goes_on) && members.given & REPEATING && members.given & PARAM_BIT(TIMES))
        put_integer(params, "times", nanos_max(times_left(timer), 1));
    members_put(params, &members, ~(WORKED_OUT | OF_SCHEDULE));
    if (timer_is_paused(timer))
        put_json(params, "paused", TEXT("true"));
    return (unsigned)has_job << REMAINDER_JOB |
           (unsigned)field_exists(timer, "last_run") << REMAINDER_RUNS |
           (unsigned)field_is_true(timer, "group_paused") << REMAINDER_GROUP_PAUSE |
           (unsigned)timer_is_on_own_clock(timer) << REMAINDER_OWN_CLOCK |
           (unsigned)!is_exact << REMAINDER_DATE;
}
