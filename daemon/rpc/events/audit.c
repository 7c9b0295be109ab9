#include "daemon/rpc/events/audit.h"

#include <inttypes.h>
#include <stdio.h>

#define MOST_LINES 1000
#define PERIOD_SECONDS 30

static bool has_history(const struct timer *timer)
{
    return timer && timer_policy(timer) && timer_policy(timer)->key.terms.history > 0;
}

void audit_note_old(struct audit *audit, const struct timer *old)
{
    audit->had_history = has_history(old);
}

void audit_change(struct audit *audit, const struct event *event)
{
    const struct session *actor = audit->actor;
    if (!actor || event->kind == EVENT_FAILED || event->kind == EVENT_EXPIRED ||
        !(audit->had_history || has_history(event->timer)))
        return;
    const struct service *service = actor->call.service;
    if (service_pace(service) - audit->since >= PERIOD_SECONDS * SECOND) {
        audit->since = service_pace(service);
        audit->lines = 0;
    }
    if (!service->options.log || audit->lines == MOST_LINES)
        return;

    const struct space_key key = actor->call.space->key;
    char who[48] = "a client of another host";
    char where[48] = "";
    char line[512];
    if (actor->peer.is_local)
        snprintf(who, sizeof who, "uid %" PRIu32 ", pid %" PRId32, actor->peer.uid,
                 actor->peer.pid);
    if (!service->options.only_space && (key.kind != SPACE_USER || key.id != actor->peer.uid))
        snprintf(where, sizeof where, " of %s %" PRIu32, key.kind == SPACE_USER ? "uid" : "gid",
                 key.id);
    snprintf(line, sizeof line, "%s: %s \"%.*s\"%s, by %s%s", who, encode_change_word(event->kind),
             TEXT_ARGS(timer_name(event->timer)), where, actor->call.method->name.bytes,
             ++audit->lines < MOST_LINES ? "" : " (more in this namespace are suppressed for now)");
    service->options.log(line);
}
