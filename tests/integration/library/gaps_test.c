/* wait succeeds only after a firing, and watch says when it may have missed some. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/protocol.h"
#include "tests/integration/client/helpers.h"

/* Makes the daemon forget all earlier firings. Large ones get there soonest. */
static void flood(struct client *client)
{
    const int size = 60000;
    call(client, "timer.set", "{'name':'noise','every':'1h','lifetime':'memory','payload':'%*s'}",
         size, "");
    for (size_t i = 0; i <= LIMIT_RECENT_BYTES / (size_t)size; i++)
        call(client, "timer.trigger", "{'name':'noise'}");
}

/* Waits until a process has dealt with all that it was sent. */
static void await_sleep(struct process *process)
{
    const char *path = test_format("/proc/%d/stat", process->pid);
    WAIT_UNTIL(process_ended(process) || strstr(read_file(path, NULL), ") S "));
    ck_assert_msg(!process_ended(process), "it has exited with %d", process->status);
}

/* Keeps a process from seeing the next daemon until it gets SIGCONT. */
static struct client *restart_behind(struct process *process, struct daemon *daemon)
{
    process_signal(process, SIGSTOP);
    daemon_restart(daemon);
    return client_connect(daemon);
}

/* A stand-in tells the waiter of this timer, and the real daemon then takes its socket. That makes
 * sure that the waiter has seen the timer before the restart. */
static struct process *start_waiter_and_restart(struct daemon *daemon, const char *name,
                                                struct client **client)
{
    const char *timer = json_show(get_timer(*client, name));
    const int listener = stand_in_listen();
    struct process *waiter = ctl_start("wait", name);
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "subscribe", "{}"), "{'subscription':1,'serial':0}");
    answer(peer, expect_request(peer, "timer.get", "{}"), timer);
    await_sleep(waiter);
    *client = restart_behind(waiter, daemon);
    stand_in_hang_up(peer);
    const char *path = getenv("TIMERD_SOCKET");
    ck_assert(path && unlink(path) == 0 && symlink(daemon->socket, path) == 0);
    return waiter;
}

static struct process *resume(struct process *process, int status)
{
    process_signal(process, SIGCONT);
    return expect_exit(process, status);
}

TEST(wait_says_so_if_it_cannot_tell)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    call(client, "timer.set", "{'name':'tea','after':'1h'}");
    struct process *waiter = start_waiter_and_restart(daemon, "tea", &client);
    call(client, "subscribe", "{'match':'tea'}");
    call(client, "timer.shift", "{'name':'tea','by':'-1h'}");
    expect_event(client, "timer.fired", "{'last':true}");
    flood(client);
    expect_text(resume(waiter, 1)->err, "cannot tell whether 'tea' fired");
}

TEST(wait_learns_of_a_forgotten_firing_from_the_timer)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    call(client, "timer.set", "{'name':'tea','every':'1h'}");
    struct process *waiter = start_waiter_and_restart(daemon, "tea", &client);
    call(client, "timer.trigger", "{'name':'tea'}");
    flood(client);
    expect_text(resume(waiter, 0)->out, "tea fired");
}

TEST(wait_goes_on_after_a_gap_in_which_its_timer_did_not_fire)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    call(client, "timer.set", "{'name':'tea','every':'1h','payload':'green'}");
    struct process *waiter = start_waiter_and_restart(daemon, "tea", &client);
    flood(client);
    process_signal(waiter, SIGCONT);
    process_await(waiter, "reconnected");
    await_sleep(waiter);
    call(client, "timer.trigger", "{'name':'tea'}");
    expect_text(expect_exit(waiter, 0)->out, ": green\n");
}

TEST(wait_knows_a_cancel_behind_its_back_when_nothing_is_forgotten)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    call(client, "timer.set", "{'name':'tea','after':'1h'}");
    struct process *waiter = start_waiter_and_restart(daemon, "tea", &client);
    call(client, "timer.cancel", "{'name':'tea'}");
    resume(waiter, 4);
}

TEST(wait_cannot_tell_after_the_daemon_has_dropped_events)
{
    const int listener = stand_in_listen();
    struct process *waiter = ctl_start("wait", "tea");
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "subscribe", "{}"), "{'subscription':1,'serial':4}");
    answer(peer, expect_request(peer, "timer.get", "{}"), "{'id':1,'seq':0,'remaining':60}");
    notify(peer, "events.dropped", "{'count':2}");
    send_line(peer, "{'id':%lld,'error':{'code':1,'message':'no timer'}}",
              expect_request(peer, "timer.get", "{}"));
    expect_text(expect_exit(waiter, 1)->err, "cannot tell");
}

TEST_EACH(watch_warns_if_firings_were_forgotten, 2)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    call(client, "timer.set", "{'name':'tea','every':'1h'}");
    call(client, "timer.trigger", "{'name':'tea'}");
    struct process *watcher = ctl_start("watch", "tea", "--since", "0", "--count", "2");
    process_await(watcher, "#1");
    client = restart_behind(watcher, daemon);
    if (_i)
        flood(client);
    call(client, "timer.trigger", "{'name':'tea'}");
    expect_text(resume(watcher, 0)->out, "#2");
    expect_text(watcher->err, _i ? "warning: firings may be missing" : "It has restarted");
    ck_assert_uint_eq(count_of(watcher->err, "warning"), (size_t)_i);
}

TEST(history_that_was_asked_for_and_is_gone_gets_a_warning)
{
    flood(serve(NULL));
    expect_text(expect_exit(ctl_start("log", "tea", "--since", "1h"), 0)->err, "may be missing");
}

/* Starts timerctl with its output on a terminal or a pipe, and gives the reader's end. */
static int start_with_reader(bool is_terminal, const char *arguments, struct process **process)
{
    const char *path = test_format("%s/pipe", test_folder());
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    const int reader =
        open(is_terminal ? "/dev/ptmx" : path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    ck_assert(reader >= 0 && (!is_terminal || unlockpt(reader) == 0));
    *process = script_start(
        test_format("exec \"$0\" %s >%s", arguments, is_terminal ? ptsname(reader) : path));
    return reader;
}

TEST_EACH(wait_outlasts_its_terminal_and_its_pipe, 2)
{
    const int listener = stand_in_listen();
    struct process *waiter;
    const int reader = start_with_reader(_i, "wait tea", &waiter);
    struct client *peer = stand_in_accept(listener);
    close(reader);
    answer(peer, expect_request(peer, "subscribe", "{}"), "{'subscription':1,'serial':4}");
    answer(peer, expect_request(peer, "timer.get", "{}"), "{'id':1,'seq':0,'remaining':60}");
    await_sleep(waiter);
    notify(peer, "timer.fired", "{'name':'tea','id':1,'seq':1,'serial':5}");
    expect_exit(waiter, 0);
}

TEST_EACH(watch_fails_if_its_reader_leaves_before_the_count, 2)
{
    const int listener = stand_in_listen();
    struct process *watcher;
    const int reader = start_with_reader(_i, "watch --count 1", &watcher);
    struct client *peer = stand_in_accept(listener);
    close(reader);
    answer(peer, expect_request(peer, "subscribe", "{}"), "{'subscription':1,'serial':4}");
    expect_text(expect_exit(watcher, 1)->err, "stopped early");
}

TEST(watch_fails_if_a_signal_stops_it_before_the_count)
{
    struct client *client = serve(NULL);
    call(client, "timer.set", "{'name':'tea','after':0}");
    struct process *watcher =
        ctl_start("watch", "--since", "0", "--count", "2", "--", "echo", "ran");
    process_await(watcher, "ran\n");
    process_signal(watcher, SIGTERM);
    expect_text(expect_exit(watcher, 1)->err, "1 firing short of --count");
}

TEST(both_attach_to_a_full_namespace)
{
    struct daemon *daemon = daemon_start(ARGS("--max-memory", "1M"));
    struct client *client = client_connect(daemon);
    call(client, "timer.set", "{'name':'tea','every':'1h'}");
    for (int size = 32768, i = 0; size > 0; i++) {
        const json_t *reply =
            try_call(client, "timer.set",
                     "{'name':'%d','after':'1h','lifetime':'memory','payload':'%*s'}", i, size, "");
        size /= json_object_get(reply, "error") ? 2 : 1;
    }
    struct process *watcher = ctl_start("--socket", daemon->socket, "watch", "t*", "--count", "1");
    struct process *waiter = ctl_start("--socket", daemon->socket, "wait", "tea");
    WAIT_UNTIL(call(client, "timer.trigger", "{'name':'tea'}") && process_ended(watcher) &&
               process_ended(waiter));
    expect_exit(watcher, 0);
    expect_exit(waiter, 0);
}

TEST(recent_is_by_the_daemons_clock)
{
    const struct daemon *daemon = daemon_start_fake(NULL);
    struct client *client = client_connect(daemon);
    call(client, "timer.set", "{'name':'tea','after':'1m'}");
    advance_time(client, "64s");
    expect_text(ctl("--socket", daemon->socket, "wait", "tea"), "tea fired");
    advance_time(client, "2s");
    ctl_fails(3, "--socket", daemon->socket, "wait", "tea");
}
