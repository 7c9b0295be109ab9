#include "daemon/core/state/withdrawn.h"

static struct timer *neighbour(const struct timer *timer)
{
    return CONTAINER_OF(timer_annex(timer)->owned.next, struct annex, owned)->timer;
}

struct timer *withdrawn_first(const struct timer *timer)
{
    const struct table *table = &timer_space(timer)->withdrawn;
    return table->count > 0
               ? table_lookup(table, (struct table_key){timer_name(timer), timer->link.hash})
               : NULL;
}

struct timer *withdrawn_next(const struct timer *each)
{
    return neighbour(each) == withdrawn_first(each) ? NULL : neighbour(each);
}

void withdrawn_add(struct timer *timer)
{
    struct timer *first = withdrawn_first(timer);
    timer->withdrawn = true;
    if (first)
        list_append(&own_annex(first)->owned, &own_annex(timer)->owned);
    else
        table_insert(&timer_space(timer)->withdrawn, &timer->link);
}

void withdrawn_remove(struct timer *timer)
{
    struct table *table = &timer_space(timer)->withdrawn;
    if (withdrawn_first(timer) == timer) {
        table_remove(table, &timer->link);
        if (neighbour(timer) != timer)
            table_insert(table, &neighbour(timer)->link);
    }
    list_remove(&own_annex(timer)->owned);
}

struct timer *withdrawn_first_overlap(const struct timer *timer)
{
    struct timer *each = withdrawn_first(timer);
    while (each && !timer_is_overlap(each))
        each = withdrawn_next(each);
    return each;
}

static uint64_t count(const struct timer *timer, bool with_overlaps)
{
    uint64_t found = 0;
    for (const struct timer *each = withdrawn_first(timer); each; each = withdrawn_next(each))
        found += with_overlaps || !timer_is_overlap(each);
    return found;
}

bool withdrawn_hold_back(const struct timer *timer)
{
    return !timer->withdrawn && count(timer, false) >= timer_policy(timer)->key.terms.overlap;
}

bool withdrawn_leave_room(const struct timer *timer)
{
    const uint64_t overlap = timer_policy(timer)->key.terms.overlap;
    return overlap > 1 && !timer->details->extras->is_crowded && 1 + count(timer, true) < overlap;
}
