#include "client/cli/transfer/stand_in.h"

#include <inttypes.h>
#include <unistd.h>

#include "client/cli/schedule/members.h"

struct phrase stand_in_name(void)
{
    return phrase_of("timerctl-import-%ld-%" PRId64, (long)getpid(), moment_on(CLOCK_MONOTONIC));
}

static void put_harmless(struct buffer *params, const char *name)
{
    put_string(params, "name", name);
    put_json(params, "paused", TEXT("true"));
    put_string(params, "lifetime", "connection");
}

void stand_in_put_first(struct buffer *params, const char *name)
{
    put_harmless(params, name);
    put_integer(params, "after", 0);
}

void stand_in_put_params(struct buffer *params, const char *name, struct text entry)
{
    const struct members members = members_of(entry);
    members_copy(params, entry, PARAM_BIT(NAME) | PARAM_BIT(IF_EXISTS) | PARAM_BIT(DRY_RUN));
    put_string(params, "name", name);
    put_string(params, "if_exists", "keep");
    if (members_value_is(MEMBER(&members, IF_EXISTS), "update") &&
        !(members.given & SCHEDULE_PARAMS))
        put_integer(params, "after", 0);
}

bool stand_in_put_schedule(struct buffer *params, const char *name, struct text entry)
{
    const struct members members = members_of(entry);
    if (!(members.given & (CALENDAR_PARAMS | PARAM_BIT(UNTIL))))
        return false;
    members_put(params, &members,
                SCHEDULE_PARAMS | PARAM_BIT(TZ) | PARAM_BIT(UNTIL) | PARAM_BIT(CLOCK));
    put_harmless(params, name);
    return true;
}
