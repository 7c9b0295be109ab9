#include "daemon/rpc/events/replay.h"

#include "daemon/rpc/output.h"

#define MOST_KEPT_BYTES (256 * KIB)
#define PATTERNS_AT_ONCE 16

void replay_init(struct replay *replay, struct recent *recent)
{
    *replay = (struct replay){.recent = recent};
    list_init(&replay->waiting);
}

void replay_begin(struct replay *replay, struct subscription *subscription, uint64_t after_serial,
                  nanos since)
{
    replay->session = subscription->subscriber->session;
    replay->subscription = subscription;
    replay->after_serial = after_serial;
    replay->since = since;
    replay->cursor = recent_open(replay->recent);
}

bool replay_is_urgent(const struct replay *replay)
{
    return recent_growth(replay->recent) + replay->session->outbox.postponed.length >
           MOST_KEPT_BYTES;
}

static void end(struct replay *replay)
{
    output_end_replay(replay->session);
    replay->session = NULL;
    recent_close(replay->recent);
    buffer_free(&replay->line);
    if (!list_is_empty(&replay->waiting))
        output_schedule(CONTAINER_OF(list_take_first(&replay->waiting), struct session, parked));
}

static void take_next_firing(struct replay *replay)
{
    struct subscription *subscription = replay->subscription;
    const struct text head = {subscription->watches->pattern, subscription->common_head};
    const struct firing *firing = &replay->fired.firing;
    replay->has_firing = recent_find(&replay->cursor, replay->after_serial, head, &replay->fired) &&
                         firing->time >= replay->since;
    if (!replay->has_firing)
        return;
    if (firing->serial <= subscription->after_serial)
        subscription->after_serial = firing->serial - 1;
    replay->is_wanted = false;
    replay->was_sent = false;
    subscriptions_start_own_walk(&replay->walk, subscription->subscriber, replay->fired.name);
}

static void send_firing(struct replay *replay)
{
    struct buffer *line = &replay->line;
    buffer_reset(line, SIZE_MAX);
    encode_fired(line, &replay->fired);
    output_replay(replay->session, line->failed ? (struct text){0} : buffer_text(line));
}

void replay_step(struct replay *replay)
{
    if (!replay->has_firing && (replay->cursor.left == 0 || replay->session->is_deaf)) {
        end(replay);
        return;
    }
    if (!replay->has_firing)
        take_next_firing(replay);
    for (int tried = 0; replay->has_firing && tried < PATTERNS_AT_ONCE; tried++) {
        const struct subscription *match;
        replay->has_firing = subscriptions_own_walk_on(&replay->walk, &match);
        if (!replay->has_firing) {
            if (replay->is_wanted && !replay->was_sent)
                send_firing(replay);
        } else if (match == replay->subscription) {
            replay->is_wanted = true;
        } else if (match) {
            replay->was_sent |= replay->fired.firing.serial > match->after_serial;
        }
    }
}
