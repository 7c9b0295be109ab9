/* Runs the examples of the pages on schedule files and on coming from cron, as they are written. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/integration/schedules/rig.h"

/* The index'th block in that language. */
static const char *block(const char *page, const char *language, int index)
{
    const char *at = read_file(test_format("%s/docs/%s", source_root, page), NULL);
    const char *fence = test_format("\n```%s\n", language);
    for (int i = 0; i <= index; i++) {
        at = strstr(at, fence);
        if (!at)
            test_fail("%s has no %s block %d", page, language, index);
        at += strlen(fence);
    }
    return test_format("%.*s", (int)(strstr(at, "\n```\n") + 1 - at), at);
}

/* Runs a script in the home folder, whose programs come first in $PATH. */
static const char *follow(const struct client *client, const char *script)
{
    const char *link = test_format("%s/timerctl", rig_home());
    ck_assert(access(link, F_OK) == 0 || symlink(timerctl_path, link) == 0);
    const struct process_options options = {
        .folder = rig_home(),
        .env = ARGS(test_format("TIMERD_SOCKET=%s", client->daemon->socket), "TZ=UTC",
                    test_format("HOME=%s", rig_home()),
                    test_format("PATH=%s:%s", rig_home(), getenv("PATH")))};
    return expect_exit(process_start(ARGS("sh", "-ec", script), &options), 0)->out;
}

TEST(schedule_files)
{
    const char *page = "schedule-files.md";
    struct client *client = rig_serve();
    char *file = test_format("%s", block(page, "yaml", 0));
    rig_file("shop.yaml", file);
    expect_text(follow(client, block(page, "sh", 0)), "2 added\n2 unchanged\n");
    expect_json(get_timer(client, "shop/backup"),
                "{'tz':'Europe/Berlin','failure_queue':'run-failures'}");
    call(client, "timer.set", "{'name':'shop/old','after':9}");
    strstr(file, "every: 5m")[strlen("every: ")] = '2';
    ck_assert_str_eq(feed(NULL, 0, "apply", rig_file("shop.yaml", file), "--prune")->out,
                     block(page, "text", 0));

    expect_text(apply(block(page, "yaml", 1)), "2 added, 2 changed");
    ck_assert_str_eq(apply(block(page, "yaml", 1)), "4 unchanged\n");
    expect_json(get_timer(client, "open"), "{'due':%lld}", FAKE_START + (24 + 9) * 3600LL);
    expect_json(get_timer(client, "ship"), "{'due':%lld}", FAKE_START + (48 + 15) * 3600LL);
}

TEST(coming_from_cron)
{
    const char *page = "coming-from-cron.md";
    struct client *client = rig_serve();
    rig_file("shop.cron", "0 3 * * * job\n");
    /* The first block needs systemd, so tests/vm has it. */
    follow(client, block(page, "sh", 1));
    expect_json(call(client, "timer.list", "{'match':'shop/*'}"),
                "{'timers':[{'cron':'0 3 * * *'}]}");
    follow(client, block(page, "sh", 2));
    expect_json(get_timer(client, "report"), "{'calendar':'Mon..Fri 08:00','jitter':600}");
}
