/* wait, watch, log and get --follow, through restarts too. */
#include <signal.h>
#include <time.h>

#include "tests/integration/client/helpers.h"

static struct process *start_waiting(const char *lifetime)
{
    struct process *waiter = ctl_start("set", "tea", "1h", "--wait", "--lifetime", lifetime);
    process_await(waiter, " tea: it fires");
    return waiter;
}

static void fire(struct client *client, const char *name)
{
    call(client, "timer.set", "{'name':'%s','after':'1h','lifetime':'memory','payload':'for %s'}",
         name, name);
    call(client, "timer.trigger", "{'name':'%s'}", name);
}

TEST(set_wait_cannot_miss_its_firing_or_take_an_older_one)
{
    serve(NULL);
    for (int i = 0; i < 10; i++) {
        const json_t *lines = json_lines(ctl("set", "tea", "0", "--wait", "--json"));
        expect_json(json_at(lines, "1"), "{'id':%lld,'last':true}", integer_at(lines, "0.id"));
    }
    const nanos start = monotonic_now();
    ctl("set", "tea", "100ms", "--wait");
    ck_assert_int_ge(monotonic_now() - start, 100 * MILLISECOND);
    ctl_fails(124, "set", "tea", "1h", "--wait", "--timeout", "20ms");
}

TEST(a_recent_firing_counts_only_if_none_is_left)
{
    struct client *client = serve(NULL);
    ctl_fails(3, "wait", "tea");
    ctl_fails(3, "wait", "tea", "--timeout", "0");
    fire(client, "tea");
    expect_text(ctl("wait", "tea"), ": for tea\n");
    call(client, "timer.set", "{'name':'tea','every':'1h'}");
    call(client, "timer.trigger", "{'name':'tea'}");
    ctl_fails(124, "wait", "tea", "--timeout", "20ms");
    ctl_fails(3, "wait", "tea", "--id", "999999999999");
}

TEST(recent_means_five_seconds)
{
    const int listener = stand_in_listen();
    struct timespec before;
    struct timespec after;
    clock_gettime(CLOCK_REALTIME, &before);
    ctl_start("wait", "tea");
    const double since = number_at(next_message(stand_in_accept(listener)), "params.since");
    clock_gettime(CLOCK_REALTIME, &after);
    ck_assert_double_ge(since + 5, (double)before.tv_sec + (double)before.tv_nsec / 1e9 - 1e-3);
    ck_assert_double_le(since + 5, (double)after.tv_sec + (double)after.tv_nsec / 1e9 + 1e-3);
}

TEST(wait_outlasts_pauses_and_replacement_but_not_the_timers_end)
{
    struct client *client = serve(NULL);
    struct process *waiter = start_waiting("memory");
    call(client, "timer.pause", "{'name':'tea'}");
    fire(client, "tea");
    expect_text(expect_exit(waiter, 0)->out, "for tea");

    waiter = start_waiting("memory");
    call(client, "timer.cancel", "{'name':'tea'}");
    expect_text(expect_exit(waiter, 4)->err, "cancelled");
    expect_text(ctl_fails(4, "set", "old", "--at", "2020-01-01", "--missed", "skip", "--wait"),
                "expired");
}

TEST_EACH(wait_gets_what_fired_while_it_was_away, 2)
{
    struct daemon *daemon;
    serve(&daemon);
    struct process *waiter = start_waiting("durable");
    process_signal(waiter, SIGSTOP);
    (_i ? daemon_kill : daemon_stop)(daemon);
    daemon_launch(daemon);
    call(client_connect(daemon), "timer.trigger", "{'name':'tea'}");
    process_signal(waiter, SIGCONT);
    expect_text(expect_exit(waiter, 0)->out, "tea fired");
}

TEST(wait_ends_if_a_restart_takes_the_timer)
{
    struct daemon *daemon;
    serve(&daemon);
    struct process *waiter = start_waiting("memory");
    daemon_restart(daemon);
    expect_exit(waiter, 4);
}

TEST(a_firing_just_before_a_hang_up_is_not_lost)
{
    const int listener = stand_in_listen();
    struct process *waiter = ctl_start("wait", "tea");
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "subscribe", "{}"), "{'subscription':1,'serial':4}");
    expect_request(peer, "timer.get", "{}");
    notify(peer, "timer.fired", "{'name':'tea','id':1,'seq':1,'serial':5}");
    stand_in_hang_up(peer);
    expect_exit(waiter, 0);
}

TEST(the_timeout_runs_while_the_daemon_is_away)
{
    const int listener = stand_in_listen();
    struct process *waiter = ctl_start("wait", "tea", "--timeout", "100ms");
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "subscribe", "{}"), "{'subscription':1,'serial':4}");
    shutdown(listener, SHUT_RDWR);
    stand_in_hang_up(peer);
    expect_exit(waiter, 124);
}

TEST_EACH(watch_resumes_with_no_loss_or_repeat, 2)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    fire(client, "a/1");
    struct process *watcher =
        ctl_start("watch", "a/*", "b", "--json", "--since", "0", "--count", "4");
    fire(client, "other");
    fire(client, "b");
    process_await(watcher, "for b");
    process_signal(watcher, SIGSTOP);
    (_i ? daemon_kill : daemon_stop)(daemon);
    daemon_launch(daemon);
    client = client_connect(daemon);
    fire(client, "a/2");
    process_signal(watcher, SIGCONT);
    process_await(watcher, "for a/2");
    call(client, "timer.set", "{'name':'a/3','after':0}");
    expect_json(json_lines(expect_exit(watcher, 0)->out),
                "[{'name':'a/1'},{'name':'b'},{'name':'a/2'},{'name':'a/3'}]");
    expect_json(json_lines(ctl("log", "a/*", "--json")), "[{'name':'a/2'},{'name':'a/3'}]");
}

TEST(a_firing_that_a_crash_repeats_runs_its_command_once)
{
    const int listener = stand_in_listen();
    struct process *watcher = ctl_start("watch", "--count", "2", "--", "printenv", "TIMERD_SEQ");
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "subscribe", "{'resume':'<absent>'}"), "{'serial':4}");
    notify(peer, "timer.fired", "{'name':'a','id':7,'seq':1,'due':100.00001,'serial':5}");
    stand_in_hang_up(peer);
    peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "subscribe", "{'resume':5}"), "{'serial':1001}");
    notify(peer, "timer.fired", "{'name':'a','id':7,'seq':1,'due':100.00002,'serial':1000}");
    notify(peer, "timer.fired", "{'name':'a','id':7,'seq':2,'due':100.01,'serial':1001}");
    ck_assert_str_eq(expect_exit(watcher, 0)->out, "1\n2\n");
}

TEST(watch_shows_changes_and_ends_with_its_pipe)
{
    struct client *client = serve(NULL);
    fire(client, "a");
    struct process *watcher = ctl_start("watch", "--changes", "--since", "1m", "--count", "3");
    process_await(watcher, "fired      a  #1");
    call(client, "timer.set", "{'name':'b','after':'1h'}");
    call(client, "timer.cancel", "{'name':'b'}");
    expect_text(expect_exit(watcher, 0)->out, "cancelled  b\n");
    ck_assert_str_eq(expect_exit(script_start("\"$0\" watch --since 0 | head -n 1"), 0)->err, "");
}

TEST(watch_runs_commands_one_at_a_time_and_outlives_failures)
{
    struct client *client = serve(NULL);
    fire(client, "a");
    fire(client, "$(b)");
    const char *script = "echo \"$TIMERD_NAME\"; sleep 0.05; echo \"$TIMERD_PAYLOAD "
                         "${TIMERD_ATTEMPT-none}\"; exit 3";
    const struct process_options options = {.env = ARGS("TIMERD_ATTEMPT=9")};
    const struct process *watcher =
        expect_exit(ctl_start_with(&options, ARGS("watch", "--since", "0", "--count", "2", "--",
                                                  "sh", "-c", script)),
                    0);
    ck_assert_str_eq(watcher->out, "a\nfor a none\n$(b)\nfor $(b) none\n");
    ck_assert_uint_eq(count_of(watcher->err, "exit 3"), 2);
}

TEST(follow_prints_each_new_text_and_outlives_timer_and_daemon)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *follower =
        ctl_start("get", "tea", "--follow", "--format", "{remaining} {state}", "--absent", "idle");
    process_await(follower, "idle\n");
    call(client, "clock.create", "{'name':'c','manual':true}");
    call(client, "timer.set", "{'name':'tea','after':'3m','clock':'c'}");
    process_await(follower, "3:00 running\n");
    daemon_restart(daemon);
    client = client_connect(daemon);
    call(client, "clock.tick", "{'name':'c','delta':61.5}");
    process_await(follower, "1:59 running\n");
    call(client, "timer.pause", "{'name':'tea'}");
    process_await(follower, "paused\n");
    call(client, "timer.cancel", "{'name':'tea'}");
    process_await(follower, "paused\nidle\n");
    ck_assert_str_eq(follower->out, "idle\n3:00 running\n1:59 running\n1:59 paused\nidle\n");
}
