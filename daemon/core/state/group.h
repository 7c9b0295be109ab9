/* The timers whose names share the part before the first '/', and their common pause flag.
 * A group exists while it has timers or is paused. To pause, resume or delete one, see sweep.h. */
#pragma once

#include "daemon/core/state/timer.h"

struct group {
    struct table_link link;
    bool paused;
    enum lifetime lifetime; /* of the pause */
    struct space *space;
    struct timer **members;
    uint32_t count;
    uint32_t capacity;
    uint32_t durable_count;
    uint32_t pins;       /* sweeps, and the unsaved list */
    struct list shares;  /* of a pause with the lifetime `connection` */
    struct list unsaved; /* in the core's list */
    uint64_t ticket;     /* saves its latest change */
    char name[];
};

/* One owner's share in a pause, which lasts until all who asked for it have closed. */
struct share {
    struct group *group;
    struct owner *owner;
    struct list with_group;
    struct list owned;
};

static inline struct text group_name(const struct group *group)
{
    return (struct text){group->name, group->link.length};
}

/* A pinned group can be in the table without this. */
static inline bool group_exists(const struct group *group)
{
    return group->count > 0 || group->paused;
}

static inline bool group_pause_is_durable(const struct group *group)
{
    return group->paused && group->lifetime == LIFETIME_DURABLE;
}

/* Finds or makes the group, and pins it. */
struct group *group_pin(struct space *space, struct text name, struct fault *fault);
void group_unpin(struct group *group);
void group_destroy(void *object);

/* These do nothing for a timer in no group. Joining sets its `group_paused`. */
bool group_join(struct timer *timer, struct fault *fault);
void group_leave(struct timer *timer);

/* Whether the timer is in a group that is paused. */
bool group_holds(const struct timer *timer);

/* These set the flag only: a sweep then brings the members in line. */
bool group_set_pause(struct group *group, enum lifetime lifetime, struct owner *owner,
                     struct fault *fault);
void group_clear_pause(struct group *group);

/* Frees the share. True if it was the last, so that the pause should now be cleared. */
bool group_drop_share(struct share *share);
