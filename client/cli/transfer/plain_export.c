#include "client/cli/transfer/plain_export.h"

#include "proto/reader.h"

/* These say what is left of the schedule, and so cannot simply be copied. */
#define WORKED_OUT                                                                                 \
    (PARAM_BIT(NAME) | PARAM_BIT(AFTER) | PARAM_BIT(AT) | PARAM_BIT(TZ) | PARAM_BIT(TIMES) |       \
     PARAM_BIT(PAUSED))
#define OF_SCHEDULE (REPEATING_PARAMS | timer_params_with(TRAIT_OF_DATES_AHEAD))

/* A timer as timer.list shows it, read in one pass. What it lacks, or has as null, is absent. */
struct shown {
    uint64_t given;
    struct text params[TIMER_PARAM_COUNT];
    uint8_t order[TIMER_PARAM_COUNT]; /* of the params that are given */
    size_t count;
    struct text state;
    struct text remaining;
    struct text delay;
    struct text nominal;
    struct text dtstart;
    struct text seq;
    struct text last_run;
    struct text group_paused;
};

static struct text *place_of(struct shown *shown, struct text key)
{
    struct text *other = text_equal(key, TEXT("state"))          ? &shown->state
                         : text_equal(key, TEXT("remaining"))    ? &shown->remaining
                         : text_equal(key, TEXT("delay"))        ? &shown->delay
                         : text_equal(key, TEXT("nominal"))      ? &shown->nominal
                         : text_equal(key, TEXT("dtstart"))      ? &shown->dtstart
                         : text_equal(key, TEXT("seq"))          ? &shown->seq
                         : text_equal(key, TEXT("last_run"))     ? &shown->last_run
                         : text_equal(key, TEXT("group_paused")) ? &shown->group_paused
                                                                 : NULL;
    const uint64_t bit = other ? OTHER_MEMBERS : param_set_named(key);
    if (bit == OTHER_MEMBERS || shown->given & bit)
        return other;
    shown->given |= bit;
    shown->order[shown->count] = (uint8_t)__builtin_ctzll(bit);
    return &shown->params[shown->order[shown->count++]];
}

static void read_shown(struct shown *shown, struct text timer)
{
    struct word_room room;
    FOR_EACH_MEMBER (key, value, timer) {
        struct text *place =
            scan_type_of(value) == SCAN_NULL ? NULL : place_of(shown, scan_word(key, &room));
        if (place)
            *place = value;
    }
}

static void copy(struct buffer *params, const struct shown *shown, uint64_t wanted)
{
    for (const uint8_t *id = shown->order; id < shown->order + shown->count; id++)
        if (wanted >> *id & 1)
            put_json(params, timer_params[*id].name.bytes, shown->params[*id]);
}

/* Puts the next occurrence without the jitter that an import adds again. False if it may move: an
 * import gives a calendar its next date, even if it was shifted or is still to fire for one. */
static bool put_next(struct buffer *params, const struct shown *shown)
{
    const nanos remaining = seconds_of(shown->remaining);
    const nanos delay = seconds_of(shown->delay);
    const nanos jitter = seconds_of(shown->params[TIMER_PARAM_JITTER]);
    if (shown->given & CALENDAR_PARAMS)
        return remaining == 0 || !shown->delay.bytes ||
               (delay > 0 && delay <= nanos_min(remaining, jitter));
    if (shown->nominal.bytes)
        put_seconds(params, "at", seconds_of(shown->nominal));
    else
        put_seconds(params, "after", nanos_min(nanos_max(remaining - delay, 0), DURATION_MAX));
    return delay <= remaining;
}

/* A rule with no DTSTART would otherwise count from the day of the import. */
static void put_rule(struct buffer *params, const struct shown *shown)
{
    AUTO(buffer) rule = {0};
    buffer_add(&rule, TEXT("DTSTART:"));
    add_bare(&rule, shown->dtstart);
    buffer_add_byte(&rule, '\n');
    AUTO(buffer) own = bare_of(shown->params[TIMER_PARAM_RRULE]);
    buffer_add(&rule, text_trimmed(buffer_text(&own)));
    put_string(params, "rrule", string_of(&rule));
}

static int64_t times_left(const struct shown *shown)
{
    int64_t times = 0;
    int64_t seq = 0;
    scan_integer(shown->params[TIMER_PARAM_TIMES], &times);
    scan_integer(shown->seq, &seq);
    return times - seq;
}

unsigned plain_export_put(struct buffer *params, struct buffer *name, struct text timer)
{
    struct shown shown = {0};
    read_shown(&shown, timer);
    add_bare(name, shown.params[TIMER_PARAM_NAME]);
    const uint64_t given = shown.given;
    const bool has_job = value_is(shown.state, "waiting");
    const bool has_next = shown.remaining.bytes;
    /* These have no deadline while they wait for a job to end, the next boot, or their head. */
    const bool goes_on = given & (PARAM_BIT(REST) | PARAM_BIT(BOOT) | PARAM_BIT(FOLLOWS)) &&
                         !value_is(shown.state, "done") &&
                         (!(given & PARAM_BIT(TIMES)) || times_left(&shown) > 0);
    if ((!has_next && !has_job && !goes_on) ||
        value_is(shown.params[TIMER_PARAM_LIFETIME], "connection"))
        return 1U << LOSS_TIMER;

    bool is_exact = !(has_next && given & PARAM_BIT(FOLLOWS));
    if (!has_next && !goes_on)
        put_seconds(params, "after", 0); /* all that is left is a job not yet done */
    else if (given & PARAM_BIT(FOLLOWS))
        copy(params, &shown, PARAM_BIT(AFTER));
    else if (has_next && !(given & PARAM_BIT(BOOT)))
        is_exact = put_next(params, &shown);
    const uint64_t anchored = has_next && shown.dtstart.bytes ? PARAM_BIT(RRULE) : 0;
    if (anchored)
        put_rule(params, &shown);
    if (has_next || goes_on)
        copy(params, &shown,
             (OF_SCHEDULE & ~anchored) | (given & ZONED_PARAMS ? PARAM_BIT(TZ) : 0));
    if ((has_next || goes_on) && given & REPEATING_PARAMS && given & PARAM_BIT(TIMES))
        put_integer(params, "times", nanos_max(times_left(&shown), 1));
    copy(params, &shown, ~(WORKED_OUT | OF_SCHEDULE));
    const bool is_held = text_equal(shown.group_paused, TEXT("true"));
    const struct text clock = shown.params[TIMER_PARAM_CLOCK];
    const bool is_on_own_clock = !value_is(clock, "boottime") && !value_is(clock, "realtime") &&
                                 !value_is(clock, "monotonic");
    put_flag(params, "paused",
             is_held || text_equal(shown.params[TIMER_PARAM_PAUSED], TEXT("true")));
    return (unsigned)has_job << LOSS_JOB | (unsigned)(shown.last_run.bytes != NULL) << LOSS_RUNS |
           (unsigned)is_held << LOSS_GROUP_PAUSE | (unsigned)is_on_own_clock << LOSS_OWN_CLOCK |
           (unsigned)!is_exact << LOSS_DATE;
}
