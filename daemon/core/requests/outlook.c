#include "daemon/core/requests/outlook.h"

#include <stdlib.h>

#include "daemon/core/state/schedule.h"

/* After `owed` come the timer with its name, and then its dates. */
struct outlook {
    struct timer *timer;
    struct full_details full;
    struct extras extras;
    nanos offset; /* from its clock to Unix time */
    size_t taken;
    size_t count;
    nanos owed[]; /* the due times in its backlog */
};

/* The copy has the numbers of a schedule, and points to nothing that may go. */
static struct outlook *outlook_new(const struct timer_spec *spec, struct clock *clock,
                                   size_t most_owed, struct fault *fault)
{
    const size_t timer_size = (sizeof(struct timer) + spec->name.length + 7) / 8 * 8;
    const size_t size = spec_dates(spec) ? dates_size(spec_dates(spec)) : 0;
    struct outlook *outlook =
        calloc(1, sizeof *outlook + most_owed * sizeof(nanos) + timer_size + size);
    if (!outlook)
        return (void)REFUSE_NO_MEMORY(fault), NULL;
    struct timer *timer = outlook->timer = (void *)(outlook->owed + most_owed);
    timer->link.length = (uint8_t)spec->name.length;
    if (spec->name.bytes)
        memcpy(timer->name, spec->name.bytes, spec->name.length);
    timer->start = spec->start & 7;
    timer->clock = clock;
    timer->has_details = true;
    timer->details = &outlook->full.details;
    outlook->extras.terms =
        (struct rare_terms){.start = spec->rare.start, .fixed_jitter = spec->rare.fixed_jitter};
    outlook->full.details = (struct details){.every = spec->terms.every,
                                             .first = spec->first,
                                             .extras = &outlook->extras,
                                             .has_annex = true};
    outlook->full.annex = (struct annex){
        .times = spec->terms.times,
        .until = spec->terms.until,
        .jitter = spec->terms.jitter,
        .dates = size ? memcpy((char *)timer + timer_size, spec_dates(spec), size) : NULL,
        .zone = spec->zone,
    };
    outlook->offset = clock_public_time(clock, clock_now(clock)) - clock_now(clock);
    return outlook;
}

static void pass_until(struct timer *timer, nanos time, uint64_t most)
{
    if (timer->exhausted || timer->due > time)
        return;
    const struct stretch stretch = schedule_stretch(timer, time, most);
    schedule_pass(timer, &stretch);
}

struct outlook *outlook_of_timer(const struct timer *timer, nanos from, struct fault *fault)
{
    if (timer->clock->kind != KERNEL_OWNED)
        return (void)REFUSE_PARAM(
                   fault, "name", "timer \"%.*s\" runs on the clock \"%.*s\", which has no dates",
                   TEXT_ARGS(timer_name(timer)), TEXT_ARGS(clock_name(timer->clock))),
               NULL;
    const struct timer_spec spec = timer_spec_of(timer);
    const struct backlog *backlog = timer_backlog(timer);
    struct outlook *outlook = outlook_new(&spec, timer->clock, backlog ? backlog->count : 0, fault);
    if (!outlook)
        return NULL;
    struct timer *copy = outlook->timer;
    copy->exhausted = timer->exhausted || timer_is_frozen(timer) || timer->undated ||
                      timer->place == PLACE_RETAINED;
    copy->due = timer->due;
    copy->shifted = timer->shifted;
    outlook->full.details.seq = timer_details(timer)->seq;
    outlook->full.annex.lag = timer_annex(timer)->lag;
    outlook->full.annex.jitter_seed = timer_annex(timer)->jitter_seed;

    from = nanos_subtract(from, outlook->offset);
    for (size_t i = 0; backlog && !timer_is_frozen(timer) && i < backlog->count; i++) {
        const struct owed *owed = backlog_first(backlog) + i;
        if (owed->reason == SKIP_NONE && owed->due > from)
            outlook->owed[outlook->count++] = owed->due;
    }
    pass_until(copy, from, UINT64_MAX);
    return outlook;
}

static bool begin(struct timer *timer, const struct timer_spec *spec, nanos from,
                  struct fault *fault)
{
    if (!spec->calendar)
        return schedule_begin(timer, spec, fault);
    schedule_set_next(timer, schedule_aim_at_date(timer, from));
    const nanos after = nanos_max(from, spec->rare.start - 1);
    if (!timer->exhausted || dates_next(spec->calendar, spec->zone, after) != NEVER)
        return true;
    dates_refuse_spent(spec->calendar, spec->zone, after,
                       after > from                      ? "start"
                       : from == clock_now(timer->clock) ? "now"
                                                         : "from",
                       fault);
    return false;
}

struct outlook *outlook_of_spec(struct space *space, const struct timer_spec *spec, nanos from,
                                struct fault *fault)
{
    struct clock *clock =
        space->kernel_clocks[spec_needs_realtime(spec) || spec->terms.until != NEVER
                                 ? KERNEL_REALTIME
                                 : KERNEL_BOOTTIME];
    struct outlook *outlook =
        spec_check(spec, clock, fault) ? outlook_new(spec, clock, 0, fault) : NULL;
    if (!outlook)
        return NULL;
    if (spec->rare.fixed_jitter)
        schedule_seed_jitter(outlook->timer);
    else
        outlook->full.annex.jitter = 0;
    from = nanos_subtract(from, outlook->offset);
    if (!begin(outlook->timer, spec, from, fault)) {
        free(outlook);
        return NULL;
    }
    pass_until(outlook->timer, from, UINT64_MAX);
    return outlook;
}

nanos outlook_next(struct outlook *outlook)
{
    struct timer *timer = outlook->timer;
    if (outlook->taken < outlook->count)
        return nanos_add(outlook->owed[outlook->taken++], outlook->offset);
    if (timer->exhausted || timer->due == NEVER)
        return NEVER;
    const nanos due = timer->due;
    pass_until(timer, due, 1);
    return nanos_add(due, outlook->offset);
}
