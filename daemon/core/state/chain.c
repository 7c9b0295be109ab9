#include "daemon/core/state/chain.h"

struct head *chain_pin(struct space *space, struct text name, struct fault *fault)
{
    struct head *head = quota_find_or_add(&space->quota, &space->heads, sizeof *head, name, fault);
    if (!head || head->pins++ > 0)
        return head;
    head->space = space;
    list_init(&head->durable.told);
    list_init(&head->durable.untold);
    list_init(&head->others.told);
    list_init(&head->others.untold);
    list_init(&head->telling);
    list_init(&head->unsaved);
    return head;
}

void chain_unpin(struct head *head)
{
    if (--head->pins == 0)
        quota_remove(&head->space->quota, &head->space->heads, sizeof *head, &head->link);
}

void chain_join(struct timer *timer)
{
    struct extras *extras = timer_details(timer)->extras;
    if (extras && extras->head)
        list_append(timer_is_durable(timer) ? &extras->head->durable.told
                                            : &extras->head->others.told,
                    &extras->following);
}

static struct text head_of(const struct space *space, struct text name)
{
    const struct timer *timer = table_find(&space->timers, name);
    return timer ? timer_head(timer) : (struct text){0};
}

bool chain_check(const struct space *space, const struct timer_spec *spec, struct fault *fault)
{
    const struct text follows = spec->rare.texts.follows;
    /* Only a new link from a name that has followers can close a cycle. */
    if (!follows.bytes || !table_find(&space->heads, spec->name) ||
        text_equal(follows, head_of(space, spec->name)))
        return true;
    /* The bound is for a store that was edited by hand. */
    size_t left = space->heads.count;
    for (struct text name = follows; name.bytes && left-- > 0;) {
        name = head_of(space, name);
        if (text_equal(name, spec->name))
            return REFUSE_PARAM(
                fault, "follows", "that would make a cycle: \"%.*s\" already comes after \"%.*s\"",
                TEXT_ARGS(text_excerpt(follows)), TEXT_ARGS(text_excerpt(spec->name)));
    }
    return true;
}

bool chain_lacks_head(const struct timer *timer)
{
    if (!timer_head(timer).bytes || timer->exhausted)
        return false;
    const struct timer *head = table_find(&timer_space(timer)->timers, timer_head(timer));
    return !head || !timer_policy(head);
}
