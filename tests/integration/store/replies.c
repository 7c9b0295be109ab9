/* What clients are told while the disk is slow, hung, full or broken. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/support.h"

static struct daemon *timerd;

static const char *switch_path(const char *state)
{
    return test_format("%s/%s", timerd->folder, state);
}

static void disk_becomes(const char *state)
{
    write_file(switch_path(state), "");
}

static void disk_is_no_longer(const char *state)
{
    ck_assert_int_eq(unlink(switch_path(state)), 0);
}

static struct client *start_on_bad_disk(void)
{
    static const char *env[4] = {"LD_PRELOAD=" BAD_DISK_PATH};
    const char *asan = getenv("ASAN_OPTIONS");
    timerd = daemon_new();
    env[1] = test_format("BAD_DISK=%s", timerd->folder);
    env[2] = test_format("ASAN_OPTIONS=%s:verify_asan_link_order=0", asan ? asan : "");
    timerd->env = env;
    daemon_launch(timerd);
    return client_connect(timerd);
}

static void await_hanging_sync(void)
{
    const char *waiting = switch_path("waiting");
    WAIT_UNTIL(access(waiting, F_OK) == 0);
}

static const char *store_state(struct client *client)
{
    return string_at(call(client, "daemon.stats", "{}"), "store");
}

/* Two round trips on another connection give the daemon a whole pass in which to answer. */
static void expect_silence(const struct client *held, struct client *other)
{
    call(other, "daemon.info", "{}");
    call(other, "daemon.info", "{}");
    ck_assert_int_eq(poll(&(struct pollfd){.fd = held->fd, .events = POLLIN}, 1, 0), 0);
}

static bool exists(struct client *client, const char *name)
{
    return json_object_get(try_call(client, "timer.get", "{'name':'%s'}", name), "result") != NULL;
}

static void prepare_state(struct client *client)
{
    call(client, "clock.create", "{'name':'game','manual':true}");
    call(client, "group.pause", "{'group':'stopped'}");
    call(client, "timer.set", "{'name':'g/old','after':'1h'}");
    call(client, "timer.set", "{'name':'paused','after':'1h','paused':true}");
}

static const struct change {
    const char *method;
    const char *params;
    bool is_removal;
} changes[] = {
    {"timer.set", "{'name':'new','after':'1h'}", false},
    {"timer.set", "{'name':'g/old','after':'1h','lifetime':'memory'}", false},
    {"timer.set", "{'name':'g/old','after':1,'payload':1,'if_exists':'update'}", false},
    {"timer.pause", "{'name':'g/old'}", false},
    {"timer.pause", "{'match':'g/*'}", false},
    {"timer.resume", "{'name':'paused'}", false},
    {"timer.restart", "{'name':'g/old'}", false},
    {"timer.shift", "{'name':'g/old','by':5}", false},
    {"timer.trigger", "{'name':'g/old'}", false},
    {"group.pause", "{'group':'g'}", false},
    {"group.resume", "{'group':'stopped'}", false},
    {"clock.create", "{'name':'new'}", false},
    {"clock.pause", "{'name':'game'}", false},
    {"clock.scale", "{'name':'game','scale':2}", false},
    {"timer.cancel", "{'name':'g/old'}", true},
    {"timer.cancel", "{'match':'*'}", true},
    {"group.delete", "{'group':'g'}", true},
    {"clock.delete", "{'name':'game'}", true},
};

TEST_EACH(a_durable_change_is_answered_only_once_it_is_on_disk, COUNT_OF(changes))
{
    struct client *client = start_on_bad_disk();
    prepare_state(client);
    disk_becomes("hung");
    send_request(client, changes[_i].method, "%s", changes[_i].params);
    await_hanging_sync();
    expect_silence(client, client_connect(timerd));
    disk_is_no_longer("hung");
    expect_json(next_reply(client), "{'result':'<any>'}");
}

static const struct change repeats[] = {
    {"timer.set", "{'name':'new','after':'1h','if_exists':'keep'}", false},
    {"timer.set", "{'name':'new','after':'1h','if_exists':'ensure'}", false},
    {"timer.set", "{'name':'new','after':'1h','if_exists':'error'}", false},
    {"timer.cancel", "{'name':'g/old'}", true},
    {"timer.cancel", "{'match':'g/*'}", true},
    {"timer.resume", "{'name':'paused'}", false},
    {"group.pause", "{'group':'g'}", false},
    {"group.resume", "{'group':'stopped'}", false},
    {"clock.pause", "{'name':'game'}", false},
};

TEST_EACH(so_is_a_reply_that_relies_on_an_unsaved_change, COUNT_OF(repeats))
{
    struct client *first = start_on_bad_disk();
    struct client *second = client_connect(timerd);
    prepare_state(first);
    disk_becomes("hung");
    send_request(first, repeats[_i].method, "%s", repeats[_i].params);
    await_hanging_sync();
    send_request(second, repeats[_i].method, "%s", repeats[_i].params);
    expect_silence(second, client_connect(timerd));
    disk_is_no_longer("hung");
    ck_assert_ptr_nonnull(next_reply(second));
}

TEST(later_requests_take_effect_and_queue_behind_a_held_reply)
{
    struct client *client = start_on_bad_disk();
    struct client *other = client_connect(timerd);
    call(client, "subscribe", "{}");
    call(other, "subscribe", "{}");
    disk_becomes("hung");
    send_request(client, "timer.set", "{'name':'durable','after':'1h'}");
    send_request(client, "timer.set", "{'name':'quick','after':0,'lifetime':'memory'}");
    expect_event(other, "timer.fired", "{'name':'quick'}");
    ck_assert(exists(other, "durable"));
    call(other, "timer.set", "{'name':'mine','after':'1h','lifetime':'memory'}");
    expect_silence(client, other);
    disk_is_no_longer("hung");
    expect_json(next_message(client), "{'id':2,'result':{'outcome':'created'}}");
    expect_json(next_message(client), "{'id':3,'result':{'outcome':'created'}}");
    expect_json(next_message(client), "{'method':'timer.fired','params':{'name':'quick'}}");
}

TEST(progress_holds_no_reply_but_an_ack_is_held)
{
    struct client *client = start_on_bad_disk();
    call(client, "clock.create", "{'name':'game','manual':true}");
    call(client, "timer.set", "{'name':'a','after':1,'clock':'game','queue':'q'}");
    disk_becomes("hung");
    expect_json(call(client, "clock.tick", "{'name':'game','delta':1}"), "{'fired':1}");
    await_hanging_sync();
    call(client, "job.take", "{'queue':'q'}");
    const char *job = string_at(expect_event(client, "job.assigned", "{}"), "job");
    expect_json(call(client, "job.touch", "{'job':'%s'}", job), "{'count':1}");
    send_request(client, "job.ack", "{'job':'%s'}", job);
    expect_silence(client, client_connect(timerd));
    disk_is_no_longer("hung");
    expect_json(next_reply(client), "{'result':{'count':1}}");
}

TEST(a_held_reply_outlasts_the_end_of_input_and_a_stop)
{
    struct client *client = start_on_bad_disk();
    disk_becomes("hung");
    send_request(client, "timer.set", "{'name':'a','after':'1h'}");
    shutdown(client->fd, SHUT_WR);
    await_hanging_sync();
    process_signal(timerd->process, SIGTERM);
    disk_is_no_longer("hung");
    expect_json(next_reply(client), "{'result':{'outcome':'created'}}");
    ck_assert_int_eq(process_wait(timerd->process), 0);
}

static const char *const failures[][2] = {
    {"full", "disk is full"},
    {"broken", "Input/output error"},
    {"hung", "5 s"},
};

TEST_EACH(a_failing_disk_refuses_changes_and_heals_by_itself, COUNT_OF(failures))
{
    struct client *client = start_on_bad_disk();
    prepare_state(client);
    call(client, "timer.set", "{'name':'work','after':0,'queue':'q'}");
    call(client, "timer.set", "{'name':'beat','every':1,'clock':'game'}");
    call(client, "job.take", "{'queue':'q'}");
    const char *job = string_at(expect_event(client, "job.assigned", "{}"), "job");
    ck_assert_str_eq(store_state(client), "ok");

    disk_becomes(failures[_i][0]);
    expect_refusal(client, "not_saved", NULL, "timer.set", "{'name':'caught','after':'1h'}");
    ck_assert_ptr_nonnull(strstr(store_state(client), failures[_i][1]));
    expect_refusal(client, "store_unavailable", NULL, "timer.set", "{'name':'refused','after':1}");
    expect_refusal(client, "not_saved", NULL, "timer.cancel", "{'name':'g/old'}");
    expect_refusal(client, "not_saved", NULL, "job.ack", "{'job':'%s'}", job);
    ck_assert(exists(client, "caught") && !exists(client, "g/old") && !exists(client, "work"));
    expect_json(call(client, "clock.tick", "{'name':'game','delta':1}"), "{'fired':1}");
    call(client, "subscribe", "{}");
    call(client, "timer.set", "{'name':'memory','after':0.01,'lifetime':'memory'}");
    expect_event(client, "timer.fired", "{'name':'memory'}");

    disk_is_no_longer(failures[_i][0]);
    WAIT_UNTIL(strcmp(store_state(client), "ok") == 0);
    call(client, "timer.set", "{'name':'healed','after':'1h'}");
    daemon_kill(timerd);
    daemon_launch(timerd);
    client = client_connect(timerd);
    ck_assert(exists(client, "caught") && exists(client, "healed"));
    ck_assert(!exists(client, "refused") && !exists(client, "g/old") && !exists(client, "work"));
}

TEST(while_it_fails_only_removals_take_effect)
{
    struct client *client = start_on_bad_disk();
    prepare_state(client);
    disk_becomes("full");
    expect_refusal(client, "not_saved", NULL, "timer.set", "{'name':'caught','after':'1h'}");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        if (!changes[i].is_removal) {
            expect_refusal(client, "store_unavailable", NULL, changes[i].method, "%s",
                           changes[i].params);
            expect_json(call(client, "timer.get", "{'name':'g/old'}"),
                        "{'state':'running','lifetime':'durable','payload':'<absent>'}");
        } else {
            expect_refusal(client, "not_saved", NULL, changes[i].method, "%s", changes[i].params);
        }
    }
    expect_json(call(client, "timer.list", "{}"), "{'timers':[]}");
    disk_is_no_longer("full");
}

TEST(each_request_of_a_batch_is_told_its_own_fate)
{
    struct client *client = start_on_bad_disk();
    disk_becomes("broken");
    send_line(client, "[{'jsonrpc':'2.0','id':1,'method':'timer.set','params':{'name':'a',"
                      "'after':60}},{'jsonrpc':'2.0','id':'two','method':'timer.set','params':"
                      "{'name':'b','after':60,'lifetime':'memory'}}]");
    expect_json(next_reply(client), "[{'id':1,'error':{'code':6,'data':{'kind':'not_saved'}}},"
                                    "{'id':'two','result':{'outcome':'created'}}]");
    disk_is_no_longer("broken");
}

TEST(a_full_disk_fails_a_stop_but_not_a_start)
{
    struct client *client = start_on_bad_disk();
    call(client, "timer.set", "{'name':'kept','after':'1h'}");
    disk_becomes("full");
    expect_refusal(client, "not_saved", NULL, "timer.set", "{'name':'lost','after':'1h'}");
    process_signal(timerd->process, SIGTERM);
    ck_assert_int_eq(process_wait(timerd->process), 1);

    daemon_launch(timerd);
    client = client_connect(timerd);
    ck_assert(exists(client, "kept") && !exists(client, "lost"));
    ck_assert_str_ne(store_state(client), "ok");
    disk_is_no_longer("full");
    WAIT_UNTIL(strcmp(store_state(client), "ok") == 0);
}

TEST(a_limit_on_file_size_is_a_failing_disk)
{
    timerd = daemon_start(NULL);
    struct client *client = client_connect(timerd);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    const struct rlimit small = {40000, limit.rlim_max};
    ck_assert_int_eq(prlimit(timerd->process->pid, RLIMIT_FSIZE, &small, NULL), 0);
    expect_refusal(client, "not_saved", NULL, "timer.set",
                   "{'name':'a','after':'1h','payload':'%60000d'}", 0);
    ck_assert_int_eq(prlimit(timerd->process->pid, RLIMIT_FSIZE, &limit, NULL), 0);
    WAIT_UNTIL(strcmp(store_state(client), "ok") == 0);
}
