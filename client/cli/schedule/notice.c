#include "client/cli/schedule/notice.h"

static struct phrase full_name(const char *name)
{
    return phrase_of(NOTICE_GROUP "/%s", name);
}

enum status notice_leave(struct link *link, const char *name, const char *problem, json_t *messages,
                         json_t *details)
{
    json_auto_t *params =
        allocated(json_pack("{ss si ss ss s{ss sO sO*}}", "name", full_name(name).text, "after", 0,
                            "queue", NOTICE_QUEUE, "if_exists", "ensure", "payload", "problem",
                            problem, "messages", messages, "details", details));
    AUTO_STRING *text = allocated(json_dumps(params, JSON_COMPACT));
    return link_call(link, "timer.set", text, NULL);
}

enum status notice_clear(struct link *link, const char *name)
{
    return link_call(link, "timer.cancel", OBJECT(STRING("match", full_name(name).text)), NULL);
}

enum status notice_read(struct link *link, const char *name, json_t **details)
{
    struct text timer = {0};
    const enum status status = link_get(link, full_name(name).text, 0, &timer);
    const struct text found = scan_find(scan_find(timer, "payload"), "details");
    *details = found.bytes ? json_loadb(found.bytes, found.length, 0, NULL) : NULL;
    return status;
}
