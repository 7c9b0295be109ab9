#include "daemon/core/state/clock.h"

#include <assert.h>
#include <stdlib.h>

#include "daemon/core/state/core.h"
#include "daemon/core/state/owner.h"

static struct fine_nanos fine_now(const struct clock *clock)
{
    if (clock->kind == OWN_MANUAL || clock->paused)
        return clock->position.reading;
    const nanos passed =
        nanos_max(0, nanos_subtract(space_boottime(clock->space), clock->position.since));
    return scale_advance(clock->position.reading, (struct fine_nanos){passed, 0}, clock->scale);
}

nanos clock_now(const struct clock *clock)
{
    if (clock->kind == KERNEL_OWNED)
        return core_now(clock->space->core, clock->kernel);
    /* Rounding a running clock up would let a timer fire early. */
    const struct fine_nanos now = fine_now(clock);
    return now.whole + (clock->kind == OWN_MANUAL && now.billionths >= SCALE_ONE / 2);
}

nanos clock_public_time(const struct clock *clock, nanos time)
{
    if (clock->kind != KERNEL_OWNED)
        return time;
    return nanos_add(time, clock->space->core->time.lead.of[clock->kernel]);
}

void clock_advance(struct clock *clock, struct fine_nanos delta)
{
    clock->position.reading = scale_advance(clock->position.reading, delta, clock->scale);
}

/* The first boottime at which a running clock reads `time`. */
static nanos boottime_of(const struct clock *clock, nanos time)
{
    if (time > CLOCK_END)
        return NEVER;
    const struct fine_nanos reading = clock->position.reading;
    if (time <= reading.whole)
        return clock->position.since;
    /* Adding one less than the divisor rounds up. */
    const int64_t billionths = SCALE_ONE - reading.billionths + clock->scale - 1;
    const nanos wait = scale_wait(time - reading.whole - 1, billionths, clock->scale);
    return wait == NEVER ? NEVER : nanos_add(clock->position.since, wait);
}

void clock_rearm(struct clock *clock)
{
    if (clock->kind != OWN_SCALED)
        return;
    const bool is_stopped = clock->paused || clock->doomed;
    heap_move(&clock->space->scaled_clocks, &clock->wake,
              is_stopped ? NEVER : boottime_of(clock, heap_first_key(&clock->due)));
}

bool clock_reserve(struct clock *clock)
{
    if (clock->kind == KERNEL_OWNED)
        return heap_reserve(&clock->due);
    if (!heap_reserve_both(&clock->due, &clock->idle))
        return false;
    if (clock->kind != OWN_MANUAL || heap_reserve(&clock->next_tick))
        return true;
    heap_unreserve(&clock->due);
    heap_unreserve(&clock->idle);
    return false;
}

void clock_unreserve(struct clock *clock)
{
    heap_unreserve(&clock->due);
    if (clock->kind != KERNEL_OWNED)
        heap_unreserve(&clock->idle);
    if (clock->kind == OWN_MANUAL)
        heap_unreserve(&clock->next_tick);
}

static struct clock *clock_new(struct space *space, struct text name)
{
    struct clock *clock = calloc(1, sizeof *clock + name.length);
    if (!clock)
        return NULL;
    clock->space = space;
    clock->lifetime = LIFETIME_DURABLE;
    clock->scale = SCALE_ONE;
    clock->position.frame = NO_FRAME;
    list_init(&clock->owned);
    list_init(&clock->unsaved);
    table_label(&space->clocks, clock, table_key(&space->clocks, name));
    return clock;
}

struct clock *clock_new_kernel(struct space *space, enum kernel_clock kernel)
{
    struct clock *clock = clock_new(space, text_of(timeline_clock_name(kernel)));
    if (clock)
        clock->kernel = kernel;
    return clock;
}

void clock_destroy(void *clock)
{
    if (!clock)
        return;
    heap_free(&((struct clock *)clock)->due);
    heap_free(&((struct clock *)clock)->next_tick);
    heap_free(&((struct clock *)clock)->idle);
    free(clock);
}

static size_t cost_of(struct text name)
{
    return sizeof(struct clock) + name.length + (size_t)4 * QUOTA_OVERHEAD;
}

static struct clock *lookup(struct space *space, struct text name)
{
    for (int kernel = 0; kernel < KERNEL_CLOCK_COUNT; kernel++)
        if (text_equal(name, clock_name(space->kernel_clocks[kernel])))
            return space->kernel_clocks[kernel];
    return table_find(&space->clocks, name);
}

struct clock *clock_find(struct space *space, struct text name, const char *param,
                         struct fault *fault)
{
    struct clock *clock = lookup(space, name);
    if (clock && !clock->doomed)
        return clock;
    fault_set(fault, FAULT_NOT_FOUND, param,
              "there is no clock \"%.*s\"; use boottime, monotonic or realtime, or create it first",
              TEXT_ARGS(name));
    return NULL;
}

struct clock *clock_add(struct space *space, const struct clock_spec *spec, struct fault *fault)
{
    const struct clock *taken = lookup(space, spec->name);
    if (taken) {
        space_await(space, taken->ticket);
        fault_set(fault, taken->doomed ? FAULT_BUSY : FAULT_EXISTS, "name", "clock \"%.*s\" %s",
                  TEXT_ARGS(spec->name),
                  taken->doomed ? "is still being deleted; try again"
                                : "exists already; delete it first, or choose another name");
        return NULL;
    }
    if (!unsaved_check_writable(space, spec->lifetime == LIFETIME_DURABLE, fault) ||
        !quota_charge(&space->quota, cost_of(spec->name), fault))
        return NULL;
    struct clock *clock = clock_new(space, spec->name);
    if (!clock || (!spec->manual && !heap_reserve(&space->scaled_clocks))) {
        free(clock);
        quota_refund(&space->quota, cost_of(spec->name));
        (void)REFUSE_NO_MEMORY(fault);
        return NULL;
    }
    clock->kind = spec->manual ? OWN_MANUAL : OWN_SCALED;
    clock->lifetime = spec->lifetime;
    clock->paused = spec->paused;
    clock->scale = spec->scale;
    clock->position.since = space_boottime(clock->space);
    table_insert(&space->clocks, &clock->link);
    space->core->unsaved.durable_clocks += spec->lifetime == LIFETIME_DURABLE;
    if (!spec->manual)
        heap_push(&space->scaled_clocks, &clock->wake, NEVER);
    return clock;
}

struct clock *clock_create(struct owner *owner, const struct clock_spec *spec, struct fault *fault)
{
    struct clock *clock = clock_add(owner->space, spec, fault);
    if (!clock)
        return NULL;
    if (spec->lifetime == LIFETIME_CONNECTION)
        list_append(&owner->clocks, &clock->owned);
    unsaved_add_clock(clock);
    return clock;
}

bool clock_check_own(const struct clock *clock, struct fault *fault)
{
    if (clock->kind != KERNEL_OWNED)
        return true;
    return REFUSE_PARAM(fault, "name",
                        "%.*s is the kernel's and cannot be changed; create a clock of your own",
                        TEXT_ARGS(clock_name(clock)));
}

static bool set_pace(struct clock *clock, bool paused, int64_t scale, struct fault *fault)
{
    if (!clock_check_own(clock, fault))
        return false;
    if (paused == clock->paused && scale == clock->scale) {
        space_await(clock->space, clock->ticket);
        return true;
    }
    if (!unsaved_check_writable(clock->space, clock->lifetime == LIFETIME_DURABLE, fault))
        return false;
    clock->position.reading = fine_now(clock);
    clock->position.since = space_boottime(clock->space);
    clock->paused = paused;
    clock->scale = scale;
    clock_rearm(clock);
    unsaved_add_clock(clock);
    return true;
}

bool clock_set_paused(struct clock *clock, bool paused, struct fault *fault)
{
    return set_pace(clock, paused, clock->scale, fault);
}

bool clock_set_scale(struct clock *clock, int64_t scale, struct fault *fault)
{
    return set_pace(clock, clock->paused, scale, fault);
}

void clock_doom(struct clock *clock)
{
    clock->doomed = true;
    list_remove(&clock->owned);
    clock_rearm(clock);
    /* Stored timers know their clock by name, so a durable one keeps it until they are gone. */
    if (clock->lifetime != LIFETIME_DURABLE)
        table_remove(&clock->space->clocks, &clock->link);
}

void clock_remove(struct clock *clock)
{
    struct space *space = clock->space;
    assert(clock->doomed && clock->pins > 0 && clock_timer_count(clock) == 0);
    if (clock->lifetime == LIFETIME_DURABLE) {
        table_remove(&space->clocks, &clock->link);
        space->core->unsaved.durable_clocks--;
    }
    if (clock->kind == OWN_SCALED) {
        heap_remove(&space->scaled_clocks, &clock->wake);
        heap_unreserve(&space->scaled_clocks);
    }
    quota_refund(&space->quota, cost_of(clock_name(clock)));
    clock->is_gone = true;
    unsaved_add_clock(clock);
}

void clock_unpin(struct clock *clock)
{
    if (--clock->pins == 0 && clock->is_gone)
        clock_destroy(clock);
}
