/* A timer, and how to read it.
 *
 * Most timers are one-shots that are cancelled before they fire, so those are one small block. One
 * that repeats has `details` too, and one with a queue or further terms has an `annex` after those.
 * The functions here hide which of the three forms a timer has. */
#pragma once

#include "daemon/core/state/extras.h"
#include "daemon/core/state/jobs/policy.h"

struct job;

/* A short payload, right after the name in the timer's own block. */
struct inset {
    uint8_t room;
    uint8_t length;
    char bytes[];
};

/* What a one-shot with default terms does without, at least until it fires. */
struct details {
    nanos every; /* NO_PERIOD if not given */
    nanos first; /* the value of `after` or `at` */
    uint64_t seq;
    uint64_t skipped;      /* dropped since the last firing */
    struct extras *extras; /* or NULL */
    struct policy *policy; /* for every timer with a queue */
    struct job *job;
    const char *payload; /* or NULL */
    uint32_t payload_length;
    bool has_annex;
};

/* What a plain period does without as well. The first five are as in struct terms. */
struct annex {
    uint64_t times;
    nanos until;
    nanos grace;
    nanos jitter;
    nanos retain;
    nanos lag; /* how far jitter, or a calendar's shift, has put off the next occurrence */
    struct dates *dates;
    const struct zone *zone;
    struct owner *owner; /* for the lifetime `connection` */
    struct list owned;
    struct timer *timer;
    /* In the space's `waking` while it runs, if it wakes; in `retained` once it is done. */
    struct heap_node node;
    uint32_t jitter_seed : 31;
    bool wakes : 1;
};

/* The block that details with an annex are in. */
struct full_details {
    struct details details;
    struct annex annex;
};

enum timer_form {
    FORM_BARE,
    FORM_DETAILS,
    FORM_FULL,
};

/* It comes just before a durable timer, in the same block. */
union saving {
    struct timer *next; /* in the unsaved list, while the timer is_unsaved */
    uint64_t ticket;    /* otherwise: saves its latest change */
};

#define JITTER_SEED_MASK UINT32_C(0x7fffffff)

enum place {
    PLACE_NONE, /* stopped, waiting for its job, or failed */
    PLACE_DUE,
    PLACE_NEXT_TICK,
    PLACE_RETAINED, /* done */
};

/* 64 bytes and the name: every byte here is a megabyte at a million timers. */
struct timer {
    struct table_link link;
    uint8_t start : 3;     /* enum start */
    uint8_t missed : 2;    /* enum missed */
    uint8_t lifetime : 2;  /* enum lifetime */
    bool paused : 1;       /* its own flag */
    uint8_t place : 2;     /* enum place */
    bool group_paused : 1; /* its group's flag */
    bool begun : 1;        /* its first scheduled occurrence has passed */
    bool exhausted : 1;    /* its schedule has no occurrence left; see timer_is_spent */
    bool shifted : 1;      /* the next occurrence was moved */
    bool undated : 1;      /* placed by a wall clock that was unset */
    bool withdrawn : 1;    /* see withdrawn.h */
    bool is_gone : 1;
    bool is_buried : 1; /* gone, and no event names it */
    bool is_unsaved : 1;
    bool is_stored : 1;         /* the store has been given a row for it */
    bool spec_changed : 1;      /* since the store last took it */
    bool was_only_assigned : 1; /* since then, nothing else has happened to it */
    bool has_details : 1;
    bool has_inset : 1;
    struct heap_node node; /* the rank has the priority above the id */
    union {
        uint32_t group_index;
        /* Once it has left its group: its removal must be saved together with another timer. */
        bool has_heir;
    };
    /* The next occurrence, on its clock. While it is frozen, the time that remains instead; once it
     * is done, the boottime at which it goes. */
    nanos due;
    nanos span; /* the whole of the wait that `due` ends */
    struct clock *clock;
    union {
        struct details *details; /* with has_details */
        struct policy *policy;   /* otherwise; NULL if it has no queue */
    };
    char name[];
};

_Static_assert(sizeof(struct timer) <= 64, "its flags must fit in the three bytes after its link");

enum timer_state {
    TIMER_DONE,
    TIMER_FAILED,
    TIMER_WAITING,
    TIMER_PAUSED,
    TIMER_RUNNING,
};

/* The protocol's words for the states, in order and ending in NULL. */
extern const char *const timer_state_words[];
extern const struct full_details plain_details;

#define RANK_ID_BITS 56

static inline uint64_t timer_id(const struct timer *timer)
{
    return timer->node.rank & ((UINT64_C(1) << RANK_ID_BITS) - 1);
}

static inline struct text timer_name(const struct timer *timer)
{
    return (struct text){timer->name, timer->link.length};
}

static inline struct timer *timer_of_node(struct heap_node *node)
{
    return CONTAINER_OF(node, struct timer, node);
}

static inline struct space *timer_space(const struct timer *timer)
{
    return timer->clock->space;
}

static inline const struct details *timer_details(const struct timer *timer)
{
    return timer->has_details ? timer->details : &plain_details.details;
}

/* For a timer that is known to have one. */
static inline struct annex *own_annex(const struct timer *timer)
{
    return &((struct full_details *)timer->details)->annex;
}

static inline bool timer_has_annex(const struct timer *timer)
{
    return timer->has_details && timer->details->has_annex;
}

static inline const struct annex *timer_annex(const struct timer *timer)
{
    return timer_has_annex(timer) ? own_annex(timer) : &plain_details.annex;
}

static inline union saving *timer_saving(const struct timer *timer)
{
    return (union saving *)timer - 1;
}

static inline const struct rare_terms *timer_rare(const struct timer *timer)
{
    const struct extras *extras = timer_details(timer)->extras;
    return extras ? &extras->terms : &timer_spec_defaults.rare;
}

/* The name that it follows, or absent. */
static inline struct text timer_head(const struct timer *timer)
{
    return timer_rare(timer)->texts.follows;
}

/* NULL unless something is in it. */
static inline struct backlog *timer_backlog(const struct timer *timer)
{
    struct extras *extras = timer_details(timer)->extras;
    return extras && extras->backlog.count > 0 ? &extras->backlog : NULL;
}

/* Nothing is left to fire. */
static inline bool timer_is_spent(const struct timer *timer)
{
    return timer->exhausted && !timer_backlog(timer);
}

/* When a running timer next has something to fire or to skip, on its clock. */
static inline nanos timer_deadline(const struct timer *timer)
{
    if (timer_backlog(timer))
        return backlog_first(timer_backlog(timer))->due;
    return timer->exhausted ? NEVER : timer->due;
}

/* NULL unless it has a queue. */
static inline struct policy *timer_policy(const struct timer *timer)
{
    return timer->has_details ? timer->details->policy : timer->policy;
}

static inline const struct inset *timer_inset(const struct timer *timer)
{
    return (const struct inset *)(timer->name + timer->link.length);
}

/* Compact JSON, or absent. */
static inline struct text timer_payload(const struct timer *timer)
{
    if (timer->has_details || !timer->has_inset)
        return (struct text){timer_details(timer)->payload, timer_details(timer)->payload_length};
    return (struct text){timer_inset(timer)->bytes, timer_inset(timer)->length};
}

/* The value of its `after` or `at`. */
static inline nanos timer_first(const struct timer *timer)
{
    if (timer->has_details)
        return timer->details->first;
    return timer->start == START_AT ? timer->due : timer->span;
}

/* NULL unless it has a queue, and perhaps until it first fires. */
static inline struct job *timer_job(const struct timer *timer)
{
    return timer_details(timer)->job;
}

/* Beside a period, `dates` has only the days that are excluded. */
static inline bool timer_has_calendar(const struct timer *timer)
{
    return timer_annex(timer)->dates && timer->details->every == NO_PERIOD;
}

static inline bool timer_repeats(const struct timer *timer)
{
    return timer_annex(timer)->dates || timer_details(timer)->every != NO_PERIOD;
}

/* How many more occurrences `times` allows. */
static inline uint64_t timer_times_left(const struct timer *timer)
{
    return timer_annex(timer)->times ? own_annex(timer)->times - timer->details->seq : UINT64_MAX;
}

/* NO_PERIOD unless it has `rest`. */
static inline nanos timer_rest(const struct timer *timer)
{
    return timer_policy(timer) ? timer_policy(timer)->key.terms.rest : NO_PERIOD;
}

static inline nanos timer_grace(const struct timer *timer)
{
    return grace_in_force(timer_annex(timer)->grace, timer_policy(timer));
}

/* How long it stays once it is done. One from a schedule file stays for good, so that applying the
 * file again repeats nothing. */
static inline nanos timer_retain(const struct timer *timer)
{
    return timer_rare(timer)->texts.source.bytes ? NEVER : timer_annex(timer)->retain;
}

/* It repeats, but an occurrence may wait for something other than time. Meanwhile it is due NEVER.
 */
static inline bool timer_is_open_ended(const struct timer *timer)
{
    return timer->start == START_BOOT || timer_rest(timer) != NO_PERIOD || timer_head(timer).bytes;
}

static inline bool timer_is_durable(const struct timer *timer)
{
    return timer->lifetime == LIFETIME_DURABLE;
}

static inline bool timer_is_stopped(const struct timer *timer)
{
    return timer->paused || timer->group_paused;
}

/* Stopped, with its time standing still. A realtime or boot timer keeps its dates instead. */
static inline bool timer_is_frozen(const struct timer *timer)
{
    return timer_is_stopped(timer) && !clock_is_realtime(timer->clock) &&
           timer->start != START_BOOT;
}

/* The present, in the terms of its `due`. */
static inline nanos timer_now(const struct timer *timer)
{
    return timer_is_frozen(timer) ? 0 : clock_now(timer->clock);
}

static inline int8_t timer_priority(const struct timer *timer)
{
    return (int8_t)((int)(timer->node.rank >> RANK_ID_BITS) + INT8_MIN);
}

/* `id` is 0 for any. NULL, with `not_found`, if there is no such timer. */
struct timer *timer_find(struct space *space, struct text name, uint64_t id, struct fault *fault);

enum timer_state timer_state(const struct timer *timer);

/* The params that it has now, with clock and lifetime spelled out. */
struct timer_spec timer_spec_of(const struct timer *timer);
