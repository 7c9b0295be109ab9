/* A clock and the heap of its timers. Deadlines are in the clock's own time, so pausing or scaling
 * it touches no timer. Each namespace has the kernel's three, and any number of its own. */
#pragma once

#include "daemon/base/heap.h"
#include "daemon/base/list.h"
#include "daemon/base/table.h"
#include "daemon/core/state/scale.h"
#include "daemon/core/state/spec.h"
#include "daemon/core/state/timeline.h"

struct owner;
struct space;

enum clock_kind {
    KERNEL_OWNED,
    OWN_SCALED,
    OWN_MANUAL,
};

struct clock_spec {
    struct text name;
    bool manual;
    bool paused;
    int64_t scale;
    enum lifetime lifetime;
};

/* Where an own clock stands. */
struct clock_position {
    struct fine_nanos reading;
    nanos since;   /* the boottime of that reading */
    int64_t frame; /* NO_FRAME before the first tick */
};

struct clock {
    struct table_link link;
    struct space *space;
    enum clock_kind kind;
    enum kernel_clock kernel; /* for KERNEL_OWNED */
    enum lifetime lifetime;
    bool paused;
    bool doomed;  /* being deleted */
    bool is_gone; /* deleted, and freed once nothing pins it */
    bool is_ticking;
    int64_t scale;
    struct clock_position position;

    struct heap due;       /* running timers; its `reserved` counts all the clock's timers */
    struct heap next_tick; /* timers that wait for a tick, by the ticks begun when they came */
    struct heap idle;      /* an own clock's other timers, so that deleting it needs no search */
    struct heap_node wake; /* in the space's scaled_clocks */
    int64_t ticks_asked;
    int64_t ticks_ended;
    int64_t ticks_begun;

    uint32_t pins;
    struct list owned;   /* in its owner's clocks */
    struct list unsaved; /* in the core's list */
    uint64_t ticket;     /* saves its latest change */
    char name[];
};

/* A kernel clock or an own one; otherwise NULL, with `not_found` blamed on `param`. */
struct clock *clock_find(struct space *space, struct text name, const char *param,
                         struct fault *fault);

struct clock *clock_create(struct owner *owner, const struct clock_spec *spec, struct fault *fault);

/* As clock_create, for a clock that the store has already. */
struct clock *clock_add(struct space *space, const struct clock_spec *spec, struct fault *fault);

struct clock *clock_new_kernel(struct space *space, enum kernel_clock kernel);
void clock_destroy(void *clock);

/* Room for one more timer. */
bool clock_reserve(struct clock *clock);
void clock_unreserve(struct clock *clock);

/* Moves a manual clock on by `delta` times its scale. */
void clock_advance(struct clock *clock, struct fine_nanos delta);

/* Call after a change to the heap `due`. */
void clock_rearm(struct clock *clock);

/* A doomed clock takes no more timers and fires none. Once it is empty, it is removed. */
void clock_doom(struct clock *clock);
void clock_remove(struct clock *clock);

/* Undoes `pins++`, and frees a removed clock with its last pin. */
void clock_unpin(struct clock *clock);

/* These refuse a kernel clock. To delete a clock, see sweep.h. */
bool clock_set_paused(struct clock *clock, bool paused, struct fault *fault);
bool clock_set_scale(struct clock *clock, int64_t scale, struct fault *fault);
bool clock_check_own(const struct clock *clock, struct fault *fault);

nanos clock_now(const struct clock *clock);

/* A time on this clock as clients are told it: Unix time on a kernel clock. */
nanos clock_public_time(const struct clock *clock, nanos time);

static inline struct text clock_name(const struct clock *clock)
{
    return (struct text){clock->name, clock->link.length};
}

static inline uint32_t clock_timer_count(const struct clock *clock)
{
    return clock->due.reserved;
}

/* The lifetime of a timer with this spec on the clock. */
static inline enum lifetime clock_lifetime_of(const struct clock *clock,
                                              const struct timer_spec *spec)
{
    return spec->lifetime == LIFETIME_DEFAULT ? clock->lifetime : spec->lifetime;
}

static inline bool clock_is_realtime(const struct clock *clock)
{
    return clock->kind == KERNEL_OWNED && clock->kernel == KERNEL_REALTIME;
}
