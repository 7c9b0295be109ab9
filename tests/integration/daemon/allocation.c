/* A failed allocation is a refusal or a clean exit, never a half-made change. Each allocation that
 * a request makes is failed in turn. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/integration/daemon/failing_malloc.h"
#include "tests/integration/daemon/scene.h"

static struct failure_plan *plan;

static struct daemon *steerable_daemon(void)
{
    if (SANITIZED)
        test_skip("a sanitizer brings its own allocator");
    struct daemon *daemon = daemon_new();
    const char *path = test_format("%s/plan", daemon->folder);
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    ck_assert_int_eq(ftruncate(file, sizeof *plan), 0);
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ck_assert(plan != MAP_FAILED);
    close(file);
    static const char *env[3] = {"LD_PRELOAD=" FAILING_MALLOC_PATH};
    env[1] = test_format(FAILING_MALLOC_FILE "=%s", path);
    daemon->env = env;
    return daemon;
}

static void fail_allocation(int nth)
{
    plan->failed = false;
    plan->countdown = nth;
}

/* Brings the namespace to the same state each time. */
static void set_stage(struct client *client)
{
    try_call(client, "clock.delete", "{'name':'m'}");
    try_call(client, "clock.delete", "{'name':'new'}");
    call(client, "timer.cancel", "{'match':'*'}");
    call(client, "group.delete", "{'group':'g'}");
    call(client, "group.delete", "{'group':'new'}");
    call(client, "queue.set", "{'queue':'new','unset':['concurrency']}");
    call(client, "queue.resume", "{'queue':'new'}");
    call(client, "clock.create", "{'name':'m','manual':true}");
    set(client, "g/a", "'every':5,'payload':'old'");
    set(client, "g/b", "'after':1,'queue':'q','retain':'1h'");
    set(client, "c", "'after':2,'paused':true");
}

/* All that can be seen of the namespace, but for what differs from run to run. */
static json_t *snapshot(struct client *client)
{
    static const char *const lists[][2] = {{"timer.list", "timers"},
                                           {"group.list", "groups"},
                                           {"clock.list", "clocks"},
                                           {"queue.list", "queues"}};
    json_t *all = json_parse(TEXT("{}"));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        size_t index;
        json_t *item;
        const json_t *items = json_at(call(client, lists[i][0], "{}"), lists[i][1]);
        json_array_foreach (items, index, item) {
            json_object_del(item, "id");
            json_object_del(item, "oldest");
            json_object_del(json_object_get(item, "job"), "since");
            if (json_is_false(json_object_get(item, "manual")))
                json_object_del(item, "now");
            if (json_object_get(item, "cron")) {
                json_object_del(item, "remaining");
                json_object_del(item, "elapsed");
            }
            json_object_set(all, test_format("%s %s", lists[i][1], string_at(item, "name")), item);
        }
    }
    return all;
}

static const char *const requests[][2] = {
    {"timer.set", "{'name':'new/t','after':1,'clock':'m','queue':'new','payload':{'a':[1.5]}}"},
    {"timer.set", "{'name':'g/a','after':9,'clock':'m','payload':['\\u0000',1e100]}"},
    {"timer.set", "{'name':'g/a','every':3,'payload':'longer than it was','if_exists':'update'}"},
    {"timer.set", "{'name':'g/a','every':5,'clock':'m','payload':'old','if_exists':'ensure'}"},
    {"timer.set", "{'name':'c','cron':'0 0 29 2 *','tz':'Europe/Berlin'}"},
    {"timer.edit", "{'name':'g/a','every':3,'queue':'new','failure_queue':'alerts'}"},
    {"timer.cancel", "{'match':'g/*'}"},
    {"timer.resume", "{'name':'c'}"},
    {"timer.shift", "{'name':'c','by':1}"},
    {"timer.trigger", "{'name':'g/b'}"},
    {"timer.list", "{'soonest':true}"},
    {"group.pause", "{'group':'g'}"},
    {"group.pause", "{'group':'new'}"},
    {"group.delete", "{'group':'g'}"},
    {"clock.create", "{'name':'new'}"},
    {"clock.tick", "{'name':'m','delta':6}"},
    {"clock.delete", "{'name':'m'}"},
    {"subscribe", "{'match':['a','g/*','*x'],'since':0}"},
    {"job.take", "{'queue':'new'}"},
    {"timer.set", "{'name':'new/t','follows':'g/"
                  "b','clock':'m','queue':'new','key':'k','runs_on':'l','overlap':2}"},
    {"timer.edit", "{'name':'g/b','key':'k','description':'new'}"},
    {"queue.set", "{'queue':'new','concurrency':2}"},
    {"queue.pause", "{'queue':'new'}"},
};

TEST_EACH(a_request_is_done_whole_or_not_at_all, COUNT_OF(requests))
{
    struct daemon *daemon = steerable_daemon();
    daemon_launch(daemon);
    struct client *observer = client_connect(daemon);
    watcher_of(observer);
    const json_t *after = NULL;

    /* The first round fails nothing, and shows what the request does. */
    for (int nth = 0; nth < 2 || plan->failed; nth++) {
        set_stage(observer);
        const json_t *before = snapshot(observer);
        fail_allocation(nth);
        struct client *client = client_connect(daemon);
        json_t *reply = try_call(client, requests[_i][0], "%s", requests[_i][1]);
        plan->countdown = 0;

        const json_t *now = snapshot(observer);
        if (nth == 0)
            after = now;
        const bool refused = json_object_get(reply, "error") != NULL;
        if (refused)
            expect_error(reply, "limit", NULL);
        const bool whole = json_equal(now, after);
        const bool undone = json_equal(now, before);
        ck_assert_msg(refused ? undone : whole || (!reply && undone),
                      "allocation %d failed; the reply was %s, and then: %s", nth, json_show(reply),
                      json_show(now));
        ck_assert(nth != 1 || plan->failed);
        client_close(client);
        WAIT_UNTIL(stat_of(observer, "connections") == 2);
    }
}

TEST(a_start_that_runs_out_of_memory_says_so_and_harms_no_timer)
{
    struct daemon *daemon = steerable_daemon();
    daemon_launch(daemon);
    struct client *client = client_connect(daemon);
    set_stage(client);
    const json_t *saved = snapshot(client);
    daemon_stop(daemon);

    /* Most are SQLite's own, so ever longer strides will do. */
    for (int nth = 1; nth == 1 || plan->failed; nth += 1 + nth / 4) {
        fail_allocation(nth);
        const bool started = daemon_try_launch(daemon);
        plan->countdown = 0;
        if (started) {
            ck_assert_msg(json_equal(snapshot(client_connect(daemon)), saved), "allocation %d",
                          nth);
            daemon_stop(daemon);
        } else {
            ck_assert_msg(daemon->process->status == 1 && daemon->process->err[0],
                          "allocation %d: exit %d", nth, daemon->process->status);
        }
    }
}
