#include "client/cli/info.h"

#include "client/cli/text/zone.h"

static bool is_known;
static bool is_fleet;

void info_adopt(struct text info, nanos asked_at)
{
    is_known = true;
    const nanos now = field_seconds(info, "now");
    const bool is_this_machines = now >= asked_at && now <= moment_on(CLOCK_REALTIME);
    moment_adopt(is_this_machines ? NEVER : now);
    is_fleet = field_exists(info, "fleet");
    if (is_fleet)
        zone_insist_on_names();
}

bool info_is_fleet(void)
{
    return is_fleet;
}

enum status info_fetch(struct link *link)
{
    if (is_known)
        return STATUS_DONE;
    const nanos asked_at = moment_on(CLOCK_REALTIME);
    struct text info;
    TRY(link_call(link, "daemon.info", NULL, &info));
    info_adopt(info, asked_at);
    return STATUS_DONE;
}
