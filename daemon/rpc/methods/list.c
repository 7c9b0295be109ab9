/* The methods that list timers, groups and clocks. */
#include "daemon/core/state/chain.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/withdrawn.h"
#include "daemon/rpc/methods/call.h"
#include "proto/name.h"

/* A group this small is listed in one go, sparing a walk through every timer. */
#define SMALL_GROUP 1000

enum {
    CURSOR,
    LIMIT,
    MATCH,
    STATE,
    QUEUE,
    SOONEST,
    FAILING,
    CLOCK,
    HISTORY,
    ZONE_MISSING,
    UNSERVED,
    OVERDUE,
    TROUBLED,
    FOLLOWS,
    KEY,
    WITHDRAWN,
    COUNTS
};

#define CURSOR_PARAM [CURSOR] = PARAM("cursor", PARAM_STRING)
#define LIMIT_PARAM                                                                                \
    [LIMIT] = PARAM("limit", PARAM_INTEGER, .least = 1, .most = LIMIT_PAGE_ITEMS, .fallback = 1000)

static const struct param cursor_params[] = {CURSOR_PARAM};
static const struct param page_params[] = {CURSOR_PARAM, LIMIT_PARAM};

static const struct param timer_list_params[] = {
    CURSOR_PARAM,
    LIMIT_PARAM,
    [MATCH] = PARAM("match", PARAM_PATTERN),
    [STATE] = PARAM("state", PARAM_WORD, .words = timer_state_words, .fallback = ANY_STATE),
    [QUEUE] = PARAM("queue", PARAM_NAME),
    [SOONEST] = PARAM("soonest", PARAM_BOOLEAN),
    [FAILING] = PARAM("failing", PARAM_BOOLEAN),
    [CLOCK] = PARAM("clock", PARAM_NAME),
    [HISTORY] = PARAM("history", PARAM_BOOLEAN),
    [ZONE_MISSING] = PARAM("zone_missing", PARAM_BOOLEAN),
    [UNSERVED] = PARAM("unserved", PARAM_BOOLEAN),
    [OVERDUE] = PARAM("overdue", PARAM_BOOLEAN),
    [TROUBLED] = PARAM("troubled", PARAM_BOOLEAN),
    [FOLLOWS] = PARAM("follows", PARAM_NAME),
    [KEY] = PARAM("key", PARAM_NAME),
    [WITHDRAWN] = PARAM("withdrawn", PARAM_BOOLEAN),
    [COUNTS] = PARAM("counts", PARAM_BOOLEAN),
};

static bool is_in_queue(const struct timer *timer, struct text name)
{
    const struct queue *queue = queue_of_timer(timer);
    return queue && text_equal(queue_name(queue), name);
}

static bool has_zone_missing(const struct timer *timer)
{
    const struct zone *zone = timer_spec_of(timer).zone;
    return zone && zone_is_missing(zone);
}

static bool has_history(const struct timer *timer)
{
    return timer_spec_of(timer).job.history > 0;
}

static bool is_unserved(const struct timer *timer)
{
    if (!timer_job(timer))
        return false;
    const struct timer *overlap = withdrawn_first_overlap(timer);
    return encode_job_is_unserved(timer_job(timer)) ||
           (overlap && encode_job_is_unserved(timer_job(overlap)));
}

static bool is_troubled(const struct timer *timer)
{
    return timer_is_failing(timer) || watch_is_overdue(timer) || chain_lacks_head(timer) ||
           (timer_job(timer) && timer_job(timer)->history.is_unstarted) || has_zone_missing(timer);
}

/* What each boolean filter asks of a timer, by its param. */
static bool (*const marks[])(const struct timer *timer) = {
    [FAILING] = timer_is_failing, [HISTORY] = has_history,      [ZONE_MISSING] = has_zone_missing,
    [UNSERVED] = is_unserved,     [OVERDUE] = watch_is_overdue, [TROUBLED] = is_troubled,
};

static bool has_marks(const struct timer *timer, uint32_t wanted)
{
    while (wanted && marks[__builtin_ctz(wanted)](timer))
        wanted &= wanted - 1;
    return !wanted;
}

static bool is_wanted_timer(const void *context, const void *object)
{
    const struct timer_filter *filter = context;
    const struct timer *timer = object;
    const struct text pattern = kept_text(&filter->pattern);
    const struct text queue = kept_text(&filter->queue);
    const struct text clock = kept_text(&filter->clock);
    const struct text follows = kept_text(&filter->follows);
    const struct text key = kept_text(&filter->key);
    return (filter->state == ANY_STATE || filter->state == timer_state(timer)) &&
           has_marks(timer, filter->marks) && (queue.length == 0 || is_in_queue(timer, queue)) &&
           (follows.length == 0 || text_equal(follows, timer_head(timer))) &&
           (key.length == 0 || text_equal(key, timer_spec_of(timer).key)) &&
           (clock.length == 0 || text_equal(clock, clock_name(timer->clock))) &&
           (pattern.length == 0 || pattern_match(pattern, timer_name(timer)));
}

static void encode_listed_timer(struct buffer *out, const void *timer)
{
    encode_timer(out, timer);
}

static void encode_listed_counts(struct buffer *out, const void *timer)
{
    encode_counted_timer(out, timer);
}

/* Under one name, several cancelled or replaced timers can still have a run. */
static enum call_status step_withdrawn(struct call *call)
{
    struct listing *listing = &call->task.listing;
    const struct table_cursor before = listing->cursor;
    const struct timer *first = table_next(listing->table, &listing->cursor);
    if (!first)
        return listing_end(call, NULL);
    const size_t length = call->out.length;
    const int64_t count = listing->count;
    for (const struct timer *each = first; each; each = withdrawn_next(each)) {
        if (!timer_is_discarded(each) || !is_wanted_timer(&listing->filter, each))
            continue;
        if (listing->count++ > 0)
            EMIT(&call->out, ",");
        encode_timer(&call->out, each);
    }
    /* A cursor is a name, so a page cannot end within one. */
    if (count > 0 && (listing->count > listing->limit || call->out.length > LIMIT_PAGE_BYTES / 2 ||
                      !call_has_room(call))) {
        call->out.length = length;
        return listing_end(call, &before);
    }
    return call_check_room(call, NULL) ? CALL_CONTINUES : CALL_REFUSED;
}

/* The few timers that the pattern can match, if it is a name or within a small group. */
struct few {
    struct timer *const *timers;
    size_t count;
    struct timer *only;
};

static bool find_few(const struct call *call, struct few *few)
{
    const struct text pattern = kept_text(&call->task.listing.filter.pattern);
    *few = (struct few){.timers = &few->only};
    if (pattern.length == 0)
        return false;
    if (!pattern_has_wildcard(pattern)) {
        few->only = table_find(&call->space->timers, pattern);
        few->count = few->only != NULL;
        return true;
    }
    const struct text name = pattern_group(pattern);
    const struct group *group = name.bytes ? table_find(&call->space->groups, name) : NULL;
    if (group) {
        few->timers = group->members;
        few->count = group->count;
    }
    return name.bytes && few->count <= SMALL_GROUP;
}

static enum call_status start_page(struct call *call)
{
    struct listing *listing = &call->task.listing;
    struct few few;
    bool fits = listing->cursor.length == 0 && find_few(call, &few);
    for (size_t i = 0; fits && i < few.count; i++)
        fits =
            !is_wanted_timer(&listing->filter, few.timers[i]) || listing_add(call, few.timers[i]);
    if (fits)
        return listing_end(call, NULL);
    /* Only the table's order can be carried on in another page. */
    call->out.length = listing->start;
    listing->count = 0;
    listing->work = listing_step;
    return CALL_CONTINUES;
}

static enum call_status show_soonest(struct call *call)
{
    struct soonest *soonest = &call->task.listing.soonest;
    const struct timer *timer;
    if (soonest_sort_one(soonest))
        return CALL_CONTINUES;
    /* With no cursor, a page that ended early would pass for the whole answer. */
    if (!call_check_room(call, "limit"))
        return CALL_REFUSED;
    if (soonest_next(soonest, call->space, &timer) && (!timer || listing_append(call, timer)))
        return CALL_CONTINUES;
    return listing_end(call, NULL);
}

static enum call_status search_soonest(struct call *call)
{
    struct listing *listing = &call->task.listing;
    const struct timer *timer = table_next(listing->table, &listing->cursor);
    if (!timer)
        listing->work = show_soonest;
    else if (is_wanted_timer(&listing->filter, timer))
        soonest_offer(&listing->soonest, timer);
    return CALL_CONTINUES;
}

static enum call_status skim_soonest(struct call *call)
{
    struct listing *listing = &call->task.listing;
    struct soonest *soonest = &listing->soonest;
    if (!soonest_offer_waiting(soonest, call->space, is_wanted_timer, &listing->filter))
        listing->work = soonest_skim(soonest, call->space, is_wanted_timer, &listing->filter)
                            ? show_soonest
                            : search_soonest;
    return CALL_CONTINUES;
}

static enum call_status start_soonest(struct call *call)
{
    struct listing *listing = &call->task.listing;
    struct few few;
    call->scratch = soonest_bytes((uint32_t)listing->limit);
    if (!call_check_room(call, "limit"))
        return CALL_REFUSED;
    if (!soonest_init(&listing->soonest, call->space, (uint32_t)listing->limit))
        return CALL_REFUSE_NO_MEMORY(call);
    const bool has_few = find_few(call, &few);
    for (size_t i = 0; has_few && i < few.count; i++)
        if (is_wanted_timer(&listing->filter, few.timers[i]))
            soonest_offer(&listing->soonest, few.timers[i]);
    listing->work = has_few ? show_soonest : skim_soonest;
    return CALL_CONTINUES;
}

static enum call_status list_timers(struct call *call, const struct arguments *arguments)
{
    const bool soonest = argument_number(arguments, SOONEST);
    const bool withdrawn = argument_number(arguments, WITHDRAWN);
    if (soonest && (!arguments_exclude(arguments, SOONEST, CURSOR, &call->fault) ||
                    (withdrawn && !arguments_exclude(arguments, SOONEST, WITHDRAWN, &call->fault))))
        return CALL_REFUSED;
    struct listing *listing = &call->task.listing;
    *listing = (struct listing){
        .table = withdrawn ? &call->space->withdrawn : &call->space->timers,
        .is_wanted = is_wanted_timer,
        .encode = argument_number(arguments, COUNTS) ? encode_listed_counts : encode_listed_timer,
        .limit = argument_number(arguments, LIMIT),
        .work = withdrawn ? step_withdrawn
                : soonest ? start_soonest
                          : start_page,
        .filter.state = argument_number(arguments, STATE),
    };
    for (int index = 0; index < (int)COUNT_OF(marks); index++)
        if (marks[index] && argument_number(arguments, index))
            listing->filter.marks |= UINT32_C(1) << index;
    keep_name(&listing->filter.pattern, argument_text(arguments, MATCH));
    keep_name(&listing->filter.queue, argument_text(arguments, QUEUE));
    keep_name(&listing->filter.clock, argument_text(arguments, CLOCK));
    keep_name(&listing->filter.follows, argument_text(arguments, FOLLOWS));
    keep_name(&listing->filter.key, argument_text(arguments, KEY));
    return listing_begin_at(call, argument_text(arguments, CURSOR), TEXT("{\"timers\":["));
}

static bool is_wanted_group(const void *filter, const void *group)
{
    (void)filter;
    return group_exists(group);
}

static void encode_group(struct buffer *out, const void *object)
{
    const struct group *group = object;
    OPEN(out, "name", emit_string, group_name(group));
    FIELD(out, "paused", emit_boolean, group->paused);
    FIELD(out, "timers", emit_unsigned, group->count);
    EMIT(out, "}");
}

static enum call_status list_groups(struct call *call, const struct arguments *arguments)
{
    call->task.listing = (struct listing){
        .table = &call->space->groups,
        .is_wanted = is_wanted_group,
        .encode = encode_group,
        .limit = argument_number(arguments, LIMIT),
        .work = listing_step,
    };
    return listing_begin_at(call, argument_text(arguments, CURSOR), TEXT("{\"groups\":["));
}

static bool is_wanted_clock(const void *filter, const void *clock)
{
    (void)filter;
    return !((const struct clock *)clock)->doomed;
}

static void encode_listed_clock(struct buffer *out, const void *clock)
{
    encode_clock(out, clock);
}

static enum call_status start_clocks(struct call *call)
{
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        listing_add(call, call->space->kernel_clocks[clock]);
    call->task.listing.work = listing_step;
    return CALL_CONTINUES;
}

static enum call_status list_clocks(struct call *call, const struct arguments *arguments)
{
    call->task.listing = (struct listing){
        .table = &call->space->clocks,
        .is_wanted = is_wanted_clock,
        .encode = encode_listed_clock,
        .limit = INT64_MAX,
        .hides_last_cursor = true,
        .work = argument_given(arguments, CURSOR) ? listing_step : start_clocks,
    };
    return listing_begin_at(call, argument_text(arguments, CURSOR), TEXT("{\"clocks\":["));
}

const struct method list_methods[] = {
    {METHOD("timer.list", list_timers), TAKING(timer_list_params)},
    {METHOD("group.list", list_groups), TAKING(page_params)},
    {METHOD("clock.list", list_clocks), TAKING(cursor_params)},
    {.handle = NULL},
};
