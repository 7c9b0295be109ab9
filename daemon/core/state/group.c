#include "daemon/core/state/group.h"

#include <stdlib.h>

#include "daemon/base/array.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/unsaved.h"
#include "proto/name.h"

/* Timers tend to come and go a group at a time, and comparing is cheaper than hashing. */
static struct group *recent_group(const struct space *space, struct text name)
{
    struct group *group = space->recent_group;
    return group && text_equal(name, group_name(group)) ? group : NULL;
}

static struct group *find_or_make(struct space *space, struct text name, struct fault *fault)
{
    struct group *group =
        quota_find_or_add(&space->quota, &space->groups, sizeof *group, name, fault);
    if (group && !group->space) {
        group->space = space;
        list_init(&group->shares);
        list_init(&group->unsaved);
    }
    return group;
}

struct group *group_pin(struct space *space, struct text name, struct fault *fault)
{
    if (!recent_group(space, name))
        space->recent_group = find_or_make(space, name, fault);
    if (space->recent_group)
        space->recent_group->pins++;
    return space->recent_group;
}

static void free_if_unused(struct group *group)
{
    if (group->pins > 0 || group_exists(group))
        return;
    group->space->recent_group = NULL;
    free(group->members);
    quota_remove(&group->space->quota, &group->space->groups, sizeof *group, &group->link);
}

void group_unpin(struct group *group)
{
    group->pins--;
    free_if_unused(group);
}

static struct share *take_share(struct group *group)
{
    return CONTAINER_OF(list_take_first(&group->shares), struct share, with_group);
}

void group_destroy(void *object)
{
    struct group *group = object;
    while (!list_is_empty(&group->shares))
        free(take_share(group));
    free(group->members);
    free(group);
}

static bool fit_members(struct group *group, uint32_t count)
{
    group->members = array_fit(group->members, &group->capacity, count, sizeof(struct timer *));
    return group->capacity >= count;
}

bool group_join(struct timer *timer, struct fault *fault)
{
    const struct text name = name_group(timer_name(timer));
    if (!name.bytes)
        return true;
    struct group *group = group_pin(timer_space(timer), name, fault);
    if (!group)
        return false;
    const bool has_room = fit_members(group, group->count + 1);
    if (has_room) {
        timer->group_paused = group->paused;
        timer->group_index = group->count;
        group->members[group->count++] = timer;
        group->durable_count += timer_is_durable(timer);
    }
    group_unpin(group);
    return has_room || REFUSE_NO_MEMORY(fault);
}

/* NULL for a timer in no group. */
static struct group *group_of(const struct timer *timer)
{
    const struct text name = name_group(timer_name(timer));
    struct space *space = timer_space(timer);
    if (!name.bytes)
        return NULL;
    if (!recent_group(space, name))
        space->recent_group = table_find(&space->groups, name);
    return space->recent_group;
}

bool group_holds(const struct timer *timer)
{
    const struct group *group = group_of(timer);
    return group && group->paused;
}

void group_leave(struct timer *timer)
{
    struct group *group = group_of(timer);
    if (!group)
        return;
    /* Members only ever move toward the front, so a sweep from the back misses none. */
    struct timer *last = group->members[--group->count];
    last->group_index = timer->group_index;
    group->members[last->group_index] = last;
    group->durable_count -= timer_is_durable(timer);
    fit_members(group, group->count);
    free_if_unused(group);
}

static bool add_share(struct group *group, struct owner *owner, struct fault *fault)
{
    LIST_FOR_EACH (link, &group->shares)
        if (CONTAINER_OF(link, struct share, with_group)->owner == owner)
            return true;
    struct share *share = quota_allocate(&group->space->quota, sizeof *share, fault);
    if (!share)
        return false;
    *share = (struct share){.group = group, .owner = owner};
    list_init(&share->with_group);
    list_init(&share->owned);
    list_append(&group->shares, &share->with_group);
    list_append(&owner->pauses, &share->owned);
    return true;
}

bool group_drop_share(struct share *share)
{
    struct group *group = share->group;
    list_remove(&share->with_group);
    list_remove(&share->owned);
    quota_free(&group->space->quota, share, sizeof *share);
    return list_is_empty(&group->shares);
}

static void drop_shares(struct group *group)
{
    while (!list_is_empty(&group->shares))
        group_drop_share(take_share(group));
}

bool group_set_pause(struct group *group, enum lifetime lifetime, struct owner *owner,
                     struct fault *fault)
{
    space_await(group->space, group->ticket);
    if (group_pause_is_durable(group) || (group->paused && lifetime < group->lifetime))
        return true;
    if (lifetime != LIFETIME_CONNECTION)
        drop_shares(group);
    else if (!add_share(group, owner, fault))
        return false;
    group->paused = true;
    group->lifetime = lifetime;
    if (lifetime == LIFETIME_DURABLE)
        unsaved_add_group(group);
    return true;
}

void group_clear_pause(struct group *group)
{
    const bool was_durable = group_pause_is_durable(group);
    space_await(group->space, group->ticket);
    group->paused = false;
    drop_shares(group);
    if (was_durable)
        unsaved_add_group(group);
}
