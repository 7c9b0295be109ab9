/* work, runner and set -- COMMAND. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/client/helpers.h"

/* A worker whose command for the timer NAME says "start NAME", and ends once let_finish(NAME). */
static const char *gates;

static struct process *start_gated_worker(const char *jobs)
{
    const char *script =
        "echo start $TIMERD_NAME; while [ -d \"$0\" ] && [ ! -e \"$0/$TIMERD_NAME\" "
        "]; do sleep 0.02; done; echo end $TIMERD_NAME";
    gates = test_folder();
    return ctl_start("work", "q", "--jobs", jobs, "--", "sh", "-c", script, gates);
}

static void let_finish(const char *name)
{
    write_file(test_format("%s/%s", gates, name), "");
}

static void add_job(struct client *client, const char *name, const char *more)
{
    call(client, "timer.set", "{'name':'%s','after':0,'queue':'q','retain':'1h'%s}", name, more);
}

static const char *stop(struct process *worker)
{
    process_signal(worker, SIGTERM);
    return expect_exit(worker, 0)->out;
}

TEST(a_command_gets_the_job_and_its_status_decides)
{
    struct client *client = serve(NULL);
    const char *script = "cat; read -r pid _ _ _ group _ </proc/$$/stat; [ $pid = $group ] || "
                         "exit 9; [ \"$TIMERD_DUE\" ] || exit 9;"
                         "echo \"$0 $TIMERD_NAME $TIMERD_SEQ $TIMERD_COUNT $TIMERD_ATTEMPT "
                         "$TIMERD_PAYLOAD\"; echo id $TIMERD_ID >&2; [ $TIMERD_ATTEMPT = 2 ]";
    add_job(client, "a", ",'backoff':0,'payload':{'x':0.1}");
    struct process *worker =
        ctl_start_with(&(struct process_options){.input = "not for the command"},
                       ARGS("work", "q", "--", "sh", "-c", script, "$HOME;"));
    const json_t *timer =
        await_timer(client, "a", "{'state':'done','last_run':{'ok':true,'result':{'exit':0}}}");
    ck_assert_str_eq(stop(worker), "$HOME; a 1 1 1 {\"x\":0.1}\n$HOME; a 1 1 2 {\"x\":0.1}\n");
    const char *id = test_format("id %lld\n", integer_at(timer, "id"));
    expect_text(worker->err, id);
    expect_text(string_at(timer, "last_run.result.output"), id);
}

static json_t *last_run_of(struct client *client, const char *script, const char *kill_after)
{
    /* A replacement would keep the earlier run. */
    call(client, "timer.cancel", "{'name':'a'}");
    ctl("set", "a", "0", "--kill-after", kill_after, "--", "sh", "-c", script);
    return json_at(await_timer(client, "a", "{'last_run':'<any>'}"), "last_run");
}

TEST(the_result_holds_as_much_of_the_end_of_the_output_as_fits)
{
    struct client *client = serve(NULL);
    struct process *runner = ctl_start("runner");
    const char *output = string_at(last_run_of(client, "seq 50000", "1h"), "result.output");
    ck_assert_uint_eq(strlen(output), 4096);
    ck_assert_str_eq(output + 4096 - 7, "\n50000\n");

    const json_t *run = last_run_of(
        client, "head -c 9000 /dev/zero | tr '\\0' '\\1'; printf '\\377end'; exit 3", "1h");
    expect_text(string_at(run, "result.output"), "\1\xef\xbf\xbd"
                                                 "end");
    const size_t size = strlen(json_show(json_at(run, "result")));
    ck_assert(size <= 8192 && size > 8192 - 6);
    expect_text(ctl("get", "a"), "\\u0001\\u0001");
    expect_text(ctl("list"), "failed (exit 3)");
    expect_text(stop(runner), "a: 1\na: 2\na: 3\n");
    ck_assert_uint_eq(count_of(runner->out, "\n"), 50001);
}

TEST(kill_after_ends_the_whole_group)
{
    struct client *client = serve(NULL);
    struct process *runner = ctl_start("runner");
    json_t *run = last_run_of(client, "sleep 600 & echo $!; wait", "200ms");
    expect_json(run, "{'ok':false,'result':{'exit':143,'signal':15,'timed_out':true}}");
    const pid_t sleeper = (pid_t)strtol(string_at(run, "result.output"), NULL, 10);
    ck_assert(sleeper == 0 || access(test_format("/proc/%d", sleeper), F_OK) != 0);
    expect_text(ctl("get", "a"), "timed out, killed by SIGTERM");
    stop(runner);
}

TEST(a_process_left_in_the_background_holds_up_nothing)
{
    struct client *client = serve(NULL);
    struct process *runner = ctl_start("runner");
    gates = test_folder();
    const char *script = test_format(
        "(while [ -d %s ] && [ ! -e %s/a ]; do sleep 0.02; done; echo later) & echo now", gates,
        gates);
    expect_json(last_run_of(client, script, "1h"), "{'ok':true,'result':{'output':'now\\n'}}");
    let_finish("a");
    process_await(runner, "later");
    stop(runner);
}

TEST(the_runner_runs_a_command_where_and_how_it_was_set)
{
    struct client *client = serve(NULL);
    const char *folder = test_keep(realpath(test_folder(), NULL));
    const char *script = test_format("%s/job.sh", folder);
    write_file(script, "#!/bin/sh\necho \"$(pwd -P) $A $B $1 $TIMERD_PAYLOAD\"\n");
    ck_assert_int_eq(chmod(script, 0755), 0);
    const struct process *setter =
        expect_exit(ctl_start_with(&(struct process_options){.folder = folder},
                                   ARGS("set", "a", "0", "--env", "A=1", "--env", "B=x=y",
                                        "--payload", "hi", "--", "./job.sh", "--json")),
                    0);
    expect_text(setter->err, "timerd-runner");
    expect_json(get_timer(client, "a"),
                "{'queue':'run','attempts':1,'retain':604800,'payload':{'argv':['./"
                "job.sh','--json'],'cwd':'%s','env':{'A':'1'},'payload':'hi'}}",
                folder);
    struct process *runner = ctl_start("runner");
    await_timer(client, "a", "{'state':'done'}");
    expect_text(ctl("get", "a"), test_format("%s 1 x=y --json hi\n", folder));

    ck_assert_str_eq(expect_exit(ctl_start("set", "b", "1h", "--", "true"), 0)->err, "");
    expect_text(
        expect_exit(ctl_start("set", "b", "0", "--chdir", folder, "--", "./absent"), 0)->err,
        "--chdir");
    expect_text(
        string_at(await_timer(client, "b", "{'state':'failed','last_run':{'result':{'exit':127}}}"),
                  "last_run.result.output"),
        "./absent");
    for (const char *const *bad =
             ARGS("'ls'", "{'argv':[]}", "{'argv':['true',1]}", "{'argv':['true'],'cwd':1}",
                  "{'argv':['true'],'cwd':'/nonexistent'}", "{'argv':['true'],'kill_after':'x'}");
         *bad; bad++) {
        call(client, "timer.set", "{'name':'c','after':0,'queue':'run','attempts':1,'payload':%s}",
             *bad);
        await_timer(client, "c", "{'state':'failed','last_run':{'result':{'exit':126}}}");
    }
    stop(runner);
}

TEST(the_runner_refuses_another_users_daemon_on_every_connection)
{
    require_root();
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *runner = ctl_start("runner");
    WAIT_UNTIL(json_array_size(json_at(call(client, "queue.list", "{}"), "queues")) > 0);
    daemon_stop(daemon);
    daemon->as = &(struct identity){.uid = 4242, .gid = 4242};
    expect_exit(process_start(ARGS("chown", "-R", "4242:4242", daemon->folder), NULL), 0);
    daemon_launch(daemon);
    expect_text(expect_exit(runner, 1)->err, "uid 4242");
    expect_text(ctl_fails(1, "runner"), "uid 4242");
    daemon_stop(daemon);
}

TEST(sigterm_lets_commands_finish_and_takes_no_more)
{
    struct client *client = serve(NULL);
    for (const char *const *name = ARGS("a", "b", "c"); *name; name++)
        add_job(client, *name, "");
    struct process *worker = start_gated_worker("2");
    process_await(worker, "start a");
    process_await(worker, "start b");
    process_signal(worker, SIGTERM);
    process_await(worker, "stopping after 2");
    let_finish("a");
    let_finish("b");
    ck_assert_uint_eq(count_of(expect_exit(worker, 0)->out, "start"), 2);
    expect_json(get_timer(client, "b"), "{'state':'done'}");
    expect_json(get_timer(client, "c"), "{'state':'waiting','last_run':'<absent>'}");
}

TEST_EACH(a_saved_job_rides_through_a_restart_and_keeps_its_place, 2)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    add_job(client, "a", "");
    struct process *worker = start_gated_worker("1");
    process_await(worker, "start a");
    add_job(client, "b", ""); /* its commit saves the assignment too */
    (_i ? daemon_kill : daemon_stop)(daemon);
    daemon_launch(daemon);
    process_await(worker, "reconnected");
    client = client_connect(daemon);
    let_finish("b");
    let_finish("a");
    await_timer(client, "b", "{'state':'done'}");
    expect_json(get_timer(client, "a"), "{'state':'done'}");
    ck_assert_str_eq(stop(worker), "start a\nend a\nstart b\nend b\n");
}

static void assign(struct client *peer, const char *name, int seq, int attempt, const char *job,
                   const char *lease)
{
    notify(
        peer, "job.assigned",
        test_format("{'name':'%s','id':%d,'seq':%d,'count':1,'attempt':%d,'job':'%s','lease':%s}",
                    name, name[0], seq, attempt, job, lease));
}

static void confirm(struct client *peer, const char *job, int count)
{
    answer(peer, expect_request(peer, "job.touch", test_format("{'job':'%s'}", job)),
           test_format("{'count':%d}", count));
}

static struct client *accept_worker(int listener)
{
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "job.take", "{'queue':'q','prefetch':1}"), "{'waiting':0}");
    return peer;
}

/* The daemon comes back with no record of the job. */
static struct client *forget_job(int listener, const char *method, const char *job)
{
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "job.take", "{'prefetch':0}"), "{'waiting':0}");
    answer(peer, expect_request(peer, method, test_format("{'job':'%s'}", job)), "{'count':0}");
    answer(peer, expect_request(peer, "job.take", "{'prefetch':1}"), "{'waiting':0}");
    return peer;
}

TEST(an_unsaved_job_is_adopted_by_its_running_command)
{
    const int listener = stand_in_listen();
    struct process *worker = start_gated_worker("1");
    struct client *peer = accept_worker(listener);
    assign(peer, "a", 1, 1, "old", "3600");
    confirm(peer, "old", 1);
    process_await(worker, "start a");
    stand_in_hang_up(peer);
    peer = forget_job(listener, "job.touch", "old");
    assign(peer, "b", 1, 1, "other", "3600");
    assign(peer, "a", 1, 1, "new", "3600");
    let_finish("b");
    confirm(peer, "new", 1);
    let_finish("a");
    answer(peer, expect_request(peer, "job.ack", "{'job':'new'}"), "{'count':1}");
    confirm(peer, "other", 1);
    answer(peer, expect_request(peer, "job.ack", "{'job':'other'}"), "{'count':1}");
    ck_assert_str_eq(stop(worker), "start a\nend a\nstart b\nend b\n");
}

TEST(an_unanswered_result_is_given_for_the_same_job_only)
{
    const int listener = stand_in_listen();
    struct process *worker = ctl_start("work", "q", "--", "sh", "-c",
                                       "echo $TIMERD_SEQ.$TIMERD_ATTEMPT; [ $TIMERD_SEQ != 2 ]");
    struct client *peer = accept_worker(listener);
    assign(peer, "a", 1, 1, "j1", "3600");
    confirm(peer, "j1", 1);
    expect_request(peer, "job.ack", "{'job':'j1'}");
    stand_in_hang_up(peer);

    peer = forget_job(listener, "job.ack", "j1");
    assign(peer, "a", 1, 1, "j2", "3600");
    answer(peer, expect_request(peer, "job.ack", "{'job':'j2','result':{'output':'1.1\\n'}}"),
           "{'count':0}");
    assign(peer, "a", 2, 1, "j3", "3600");
    confirm(peer, "j3", 1);
    answer(peer, expect_request(peer, "job.retry", "{'job':'j3'}"), "{'count':0}");
    assign(peer, "a", 2, 2, "j4", "3600");
    confirm(peer, "j4", 1);
    answer(peer, expect_request(peer, "job.retry", "{'job':'j4'}"), "{'count':1}");
    ck_assert_str_eq(stop(worker), "1.1\n2.1\n2.2\n");
}

static int unread_pipe[2];

static void write_to_unread_pipe(void)
{
    dup2(unread_pipe[1], STDOUT_FILENO);
}

TEST(the_lease_is_kept_alive_while_nobody_reads_the_output)
{
    const int listener = stand_in_listen();
    ck_assert_int_eq(pipe2(unread_pipe, O_CLOEXEC), 0);
    ctl_start_with(&(struct process_options){.prepare = write_to_unread_pipe},
                   ARGS("work", "q", "--", "yes"));
    struct client *peer = accept_worker(listener);
    assign(peer, "a", 1, 1, "j", "3");
    for (int touches = 0, unread = 0; touches < 2; touches += unread >= 32768) {
        answer(peer, expect_request(peer, "job.touch", "{'job':'j'}"), "{'count':1}");
        ck_assert_int_eq(ioctl(unread_pipe[0], FIONREAD, &unread), 0);
    }
}

TEST(on_a_fleet_a_command_is_ended_by_its_lease_once_the_daemon_is_gone)
{
    const int listener = stand_in_listen();
    struct process *worker = start_gated_worker("1");
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "job.take", "{'confirm':true,'shared':'<absent>'}"),
           "{'waiting':0,'fleet':true}");
    assign(peer, "a", 1, 1, "j", "3");
    confirm(peer, "j", 1);
    process_await(worker, "start a");
    stand_in_hang_up(peer);
    process_await(worker, "its lease was not renewed");
}
