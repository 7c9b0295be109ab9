#include "daemon/rpc/events/replay.h"

#include "daemon/rpc/output.h"

void replay_begin(struct replay *replay, struct subscription *subscription,
                  const struct subscriptions *all, const struct recent *recent,
                  uint64_t after_serial, nanos since)
{
    *replay = (struct replay){
        .subscription = subscription,
        .all = all,
        .after_serial = after_serial,
        .since = since,
        .cursor = recent_start(recent),
    };
}

static bool take_next_firing(struct replay *replay)
{
    struct remembered *firing = &replay->firing;
    if (!recent_next(&replay->cursor, firing)) {
        replay->subscription = NULL;
        return false;
    }
    replay->has_firing = firing->serial > replay->after_serial && firing->time >= replay->since;
    if (!replay->has_firing)
        return true;
    if (firing->serial <= replay->subscription->after_serial)
        replay->subscription->after_serial = firing->serial - 1;
    replay->is_wanted = false;
    replay->was_sent = false;
    subscriptions_start_audience(&replay->audience, replay->all, firing->name);
    return true;
}

bool replay_step(struct replay *replay)
{
    if (!replay->subscription)
        return false;
    if (!replay->has_firing)
        return take_next_firing(replay);

    const struct subscriber *subscriber = replay->subscription->subscriber;
    const struct subscription *match;
    replay->has_firing = subscriptions_next_in_audience(&replay->audience, &match);
    if (!replay->has_firing) {
        if (replay->is_wanted && !replay->was_sent)
            output_notify(subscriber->session, replay->firing.line, 0);
    } else if (match == replay->subscription) {
        replay->is_wanted = true;
    } else if (match && match->subscriber == subscriber) {
        replay->was_sent |= replay->firing.serial > match->after_serial;
    }
    return true;
}
