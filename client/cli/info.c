#include "client/cli/info.h"

#include "client/cli/link/json.h"
#include "client/cli/text/zone.h"

static struct {
    bool is_known;
    bool is_recent;
    struct phrase version;
} daemon_info;

void info_adopt(struct text info, nanos asked_at)
{
    daemon_info.is_known = true;
    daemon_info.is_recent = field_exists(info, "now");
    daemon_info.version = field_phrase(info, "version");
    const nanos now = field_seconds(info, "now");
    const bool is_this_machines = now >= asked_at && now <= moment_on(CLOCK_REALTIME);
    moment_adopt(daemon_info.is_recent && !is_this_machines ? now : NEVER);
    if (field_exists(info, "fleet"))
        zone_insist_on_names();
}

enum status info_fetch(struct link *link)
{
    if (daemon_info.is_known)
        return STATUS_DONE;
    const nanos asked_at = moment_on(CLOCK_REALTIME);
    struct text info;
    const enum status status = link_call(link, "daemon.info", NULL, &info);
    if (status == STATUS_DONE)
        info_adopt(info, asked_at);
    return status;
}

bool info_is_recent(void)
{
    return daemon_info.is_recent;
}

enum status info_require(struct link *link, const char *feature)
{
    const enum status status = info_fetch(link);
    if (status != STATUS_DONE || daemon_info.is_recent)
        return status;
    complain("%s needs a newer daemon: the one at %s is timerd %s", feature, link->path,
             daemon_info.version.text);
    hint("If timerd has been upgraded, restart it. Your own: systemctl --user restart timerd");
    return STATUS_REFUSED;
}
