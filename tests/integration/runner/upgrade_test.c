/* Moving a runner to a newly installed program. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/runner/helpers.h"

static const char *program;

static void install(void)
{
    unlink(program);
    expect_exit(process_start(ARGS("cp", timerctl_path, program), NULL), 0);
}

static struct process *start_installed_runner(const struct daemon *daemon, const char *grace)
{
    program = test_format("%s/timerctl", test_folder());
    install();
    return process_start(ARGS(program, "--socket", daemon->socket, "runner", "--stop-grace", grace),
                         NULL);
}

static bool runs_installed_program(const struct process *runner)
{
    struct stat running;
    struct stat installed;
    return stat(test_format("/proc/%d/exe", runner->pid), &running) == 0 &&
           stat(program, &installed) == 0 && running.st_ino == installed.st_ino;
}

static void upgrade(struct process *runner)
{
    install();
    ck_assert(!runs_installed_program(runner));
    process_signal(runner, SIGURG);
    WAIT_UNTIL(runs_installed_program(runner));
}

TEST(runs_go_on_through_two_upgrades_and_others_start_meanwhile)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *runner = start_installed_runner(daemon, "1h");
    struct tether *tether = tether_new();
    start_tethered("left", tether, "(arrive; linger; echo late) &", NULL);
    await_run(client, "left", "{'ok':true}");
    for (const char *const *name = ARGS("a", "b"); *name; name++) {
        start_tethered(*name, tether, "echo before; arrive; linger; echo after", NULL);
        upgrade(runner);
        set_script("between", "true", NULL);
        await_timer(client, "between", "{'state':'done'}");
    }
    tether_release(tether);
    await_run(client, "a", "{'ok':true,'result':{'output':'before\\nafter\\n'}}");
    await_run(client, "b", "{'ok':true,'result':{'output':'before\\nafter\\n'}}");
    process_await(runner, "left: late\n");
    ck_assert_uint_eq(count_of(stop_runner(runner)->out, "before"), 2);
}

TEST(stopping_after_an_upgrade_ends_and_records_the_earlier_runs)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *runner = start_installed_runner(daemon, "10ms");
    const struct tether *tether = tether_new();
    start_tethered("a", tether, "arrive; linger", NULL);
    upgrade(runner);
    stop_runner(runner);
    ck_assert(!tether_is_held(tether));
    expect_json(get_timer(client, "a"), "{'last_run':{'result':{'signal':15}}}");
}

TEST(a_runner_whose_program_has_gone_goes_on_as_before)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *runner = start_installed_runner(daemon, "1h");
    struct tether *tether = tether_new();
    start_tethered("a", tether, "arrive; linger", NULL);
    ck_assert_int_eq(unlink(program), 0);
    process_signal(runner, SIGURG);
    process_await(runner, "going on as before");
    set_script("b", "true", NULL);
    await_run(client, "b", "{'ok':true}");
    tether_release(tether);
    await_run(client, "a", "{'ok':true}");
    stop_runner(runner);
}
