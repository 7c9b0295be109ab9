/* timerctl top, on a real terminal. */
#include "tests/integration/recipes/terminal.h"

struct scene {
    struct daemon *daemon;
    struct client *client;
    struct terminal *terminal;
};

static struct scene open_top(void)
{
    struct daemon *daemon = daemon_start_fake(NULL);
    struct client *client = client_connect(daemon);
    call(client, "timer.set", "{'name':'tea','after':'1h'}");
    call(client, "timer.set", "{'name':'work/report','every':'2h'}");
    struct terminal *terminal = terminal_open(daemon, ARGS("timerctl", "top"));
    await_shown(terminal, "^work/report +scheduled .* every 2h$");
    return (struct scene){daemon, client, terminal};
}

static void answer(struct terminal *terminal, const char *key, const char *text)
{
    terminal_type(terminal, test_format("%s%s", key, text));
    terminal_press(terminal, "Enter");
}

TEST(it_shows_countdowns_firings_and_failures)
{
    const struct scene scene = open_top();
    advance_time(scene.client, "1m");
    await_shown(scene.terminal, "^tea +scheduled +59:00  (░)+  once$");
    call(scene.client, "timer.trigger", "{'name':'work/report'}");
    await_shown(scene.terminal, "^work/report +[0-9:]{8} .* late$");
    await_shown(scene.terminal, "^timerd  2 timers  1 fired  late: median");

    call(scene.client, "job.take", "{'queue':'mail'}");
    call(scene.client, "timer.set", "{'name':'send','after':0,'queue':'mail','attempts':1}");
    json_t *job = json_object_get(expect_event(scene.client, "job.assigned", "{}"), "job");
    call(scene.client, "job.retry", "{'job':'%s','result':{'exit':3}}", json_string_value(job));
    await_shown(scene.terminal, "^FAILING\nsend +failed \\(exit 3\\) +[0-9:]{8}  queue mail$");
    terminal_type(scene.terminal, "f");
    await_gone(scene.terminal, "^tea");
    await_shown(scene.terminal, "^send +failed +-");
}

TEST(a_countdown_runs_on_real_time)
{
    struct daemon *daemon = daemon_start(NULL);
    call(client_connect(daemon), "timer.set", "{'name':'tea','after':'1h'}");
    await_shown(terminal_open(daemon, ARGS("timerctl", "top")), "^tea +scheduled +5[0-9]:[0-9]{2}");
}

static const char *start_report(const struct scene *scene)
{
    call(scene->client, "timer.trigger", "{'name':'report'}");
    return string_at(expect_event(scene->client, "job.assigned", "{}"), "job");
}

TEST(enter_opens_the_runs_of_a_timer_with_their_output)
{
    const struct scene scene = open_top();
    call(scene.client, "timer.set",
         "{'name':'report','every':'10m','queue':'run','attempts':1,'history':5}");
    await_shown(scene.terminal, "SCHEDULE\nreport +scheduled .* no runner");
    call(scene.client, "job.take", "{'queue':'run'}");
    call(scene.client, "job.ack", "{'job':'%s','result':{'exit':0,'output':'all well'}}",
         start_report(&scene));
    call(scene.client, "job.retry",
         "{'job':'%s','result':{'exit':3,'output':'first%s\\nno\\u001b[2J room'}}",
         start_report(&scene), "\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n\\n");
    await_shown(scene.terminal, "^timerd  3 timers  1 failing  2 fired");
    await_shown(scene.terminal, "^report +scheduled .* failed");

    terminal_press(scene.terminal, "Home");
    terminal_press(scene.terminal, "Enter");
    await_shown(scene.terminal, "^2030-01-01 00:00:00 .* failed \\(exit 3\\)\n2030.* ok$");
    await_shown(scene.terminal, "^no\\\\u001b\\[2J room$");
    terminal_press(scene.terminal, "PPage");
    await_shown(scene.terminal, "^OUTPUT  lines 1 to .*\nfirst$");
    terminal_press(scene.terminal, "Down");
    await_shown(scene.terminal, "^OUTPUT\nall well$");

    terminal_press(scene.terminal, "Up");
    call(scene.client, "job.touch",
         "{'job':'%s','progress':{'host':'db1','pid':7,'offset':0,'output':'so far'}}",
         start_report(&scene));
    await_shown(scene.terminal, "executing on db1, pid 7$");
    await_shown(scene.terminal, "^OUTPUT\nso far$");
    terminal_press(scene.terminal, "Escape");
    await_shown(scene.terminal, "^report +executing");
    terminal_ask(scene.terminal, ARGS("resize-window", "-x", "44", "-y", "8"));
    await_shown(scene.terminal, "^report +executing .* fail");
    await_shown(scene.terminal, "q quit$");
}

TEST(a_bar_fills_as_its_clock_moves)
{
    const struct scene scene = open_top();
    call(scene.client, "clock.create", "{'name':'game','manual':true}");
    call(scene.client, "timer.set", "{'name':'boss','after':100,'clock':'game'}");
    call(scene.client, "clock.tick", "{'name':'game','delta':50}");
    await_shown(scene.terminal, "^boss +scheduled +0:50  (█){8}(░){9}  once, on game$");
}

TEST(keys_change_the_chosen_timer)
{
    const struct scene scene = open_top();
    call(scene.client, "timer.set", "{'name':'egg','after':'10m','paused':true}");
    await_shown(scene.terminal, "^egg +paused +10:00");
    terminal_press(scene.terminal, "End");
    terminal_type(scene.terminal, "++-");
    await_shown(scene.terminal, "^egg +paused +11:00");
    answer(scene.terminal, "s", "soon");
    await_shown(scene.terminal, "soon.*duration|duration.*soon");
    answer(scene.terminal, "s", "4 hours");
    await_shown(scene.terminal, "^egg +paused +4:11:00");
    terminal_type(scene.terminal, " ");
    await_shown(scene.terminal, "^egg +scheduled");

    terminal_type(scene.terminal, "kp");
    await_shown(scene.terminal, "^work/report +paused");
    terminal_type(scene.terminal, "c");
    await_shown(scene.terminal, "^Cancel work/report\\? \\(y/n\\)");
    terminal_type(scene.terminal, "nt");
    await_shown(scene.terminal, "^Trigger work/report\\?");
    terminal_type(scene.terminal, "ncy");
    await_shown(scene.terminal, "^Cancelled work/report$");
    expect_json(call(scene.client, "daemon.stats", "{}"), "{'timers':2,'fired':0}");
}

TEST(a_timer_that_was_replaced_during_the_question_is_spared)
{
    const struct scene scene = open_top();
    terminal_type(scene.terminal, "t");
    await_shown(scene.terminal, "^Trigger tea\\?");
    call(scene.client, "timer.set", "{'name':'tea','every':'1h'}");
    await_shown(scene.terminal, "^tea .* every 1h$");
    terminal_type(scene.terminal, "y");
    await_shown(scene.terminal, "^timer \"tea\" has id 3, not 1$");
    expect_json(call(scene.client, "daemon.stats", "{}"), "{'fired':0}");
}

TEST(a_filter_takes_part_of_a_name_or_a_pattern)
{
    const struct scene scene = open_top();
    terminal_type(scene.terminal, "/repoé");
    terminal_press(scene.terminal, "BSpace");
    terminal_press(scene.terminal, "Enter");
    await_shown(scene.terminal, "SCHEDULE\nwork/report .*\n\n");
    answer(scene.terminal, "/", "x*");
    await_shown(scene.terminal, "^No timer matches");
    terminal_press(scene.terminal, "Escape");
    await_shown(scene.terminal, "^tea .*\nwork/report ");
}

TEST(wide_names_line_up_at_any_size)
{
    const struct scene scene = open_top();
    call(scene.client, "timer.set", "{'name':'お茶','after':'3h'}");
    call(scene.client, "timer.set", "{'name':'長い長い長い長い長い長い長い名前','after':'4h'}");
    await_shown(scene.terminal, "^tea {21}scheduled");
    await_shown(scene.terminal, "^お茶 {20}scheduled");
    await_shown(scene.terminal, "^(長い){5}…   scheduled");
    terminal_ask(scene.terminal, ARGS("resize-window", "-x", "2", "-y", "2"));
    await_shown(scene.terminal, "^t…$");
    terminal_ask(scene.terminal, ARGS("resize-window", "-x", "140", "-y", "40"));
    await_shown(scene.terminal, "^(長い){7}名前 +scheduled .* once$");
}

TEST(it_scrolls_through_more_timers_than_fit)
{
    const struct scene scene = open_top();
    for (int i = 0; i < 60; i++)
        call(scene.client, "timer.set", "{'name':'n%02d','after':'%dd','lifetime':'memory'}", i,
             i + 1);
    call(scene.client, "timer.set", "{'name':'last-set','after':'30m'}");
    await_shown(scene.terminal, "^last-set ");
    terminal_press(scene.terminal, "End");
    await_shown(scene.terminal, "^n59 .*\n/ filter");
    terminal_press(scene.terminal, "Home");
    await_shown(scene.terminal, "SCHEDULE\nlast-set ");
}

TEST(it_rides_through_a_restart)
{
    const struct scene scene = open_top();
    daemon_kill(scene.daemon);
    await_shown(scene.terminal, "^timerd  is away");
    terminal_type(scene.terminal, " ");
    await_shown(scene.terminal, "^Not done");
    daemon_launch(scene.daemon);
    call(client_connect(scene.daemon), "timer.trigger", "{'name':'tea'}");
    await_shown(scene.terminal, "^RECENT FIRINGS\ntea ");
    await_shown(scene.terminal, "^timerd  1 timer ");
}

TEST(it_samples_a_flood_and_listens_again_afterwards)
{
    const struct scene scene = open_top();
    call(scene.client, "clock.create", "{'name':'game','manual':true,'lifetime':'memory'}");
    call(scene.client, "timer.set", "{'name':'flood','every':1,'missed':'all','clock':'game'}");
    WAIT_UNTIL(call(scene.client, "clock.tick", "{'name':'game','delta':500}") &&
               json_integer_value(
                   json_object_get(call(scene.client, "daemon.stats", "{}"), "unheard")) > 0);
    call(scene.client, "timer.set", "{'name':'calm','every':1,'lifetime':'memory'}");
    WAIT_UNTIL(advance_time(scene.client, "1s") &&
               strstr(terminal_ask(scene.terminal, ARGS("capture-pane", "-p")), "FIRINGS\ncalm "));
}

TEST_EACH(it_restores_the_terminal, 2)
{
    struct terminal *terminal = terminal_open(
        daemon_start(NULL), ARGS("sh", "-c",
                                 "trap : INT; echo before; modes=$(stty -g); timerctl top; "
                                 "[ \"$(stty -g)\" = \"$modes\" ] && echo restored; exec cat"));
    await_shown(terminal, "^No timers");
    terminal_press(terminal, _i == 0 ? "q" : "C-c");
    await_shown(terminal, "^before\n(.*\n)?restored$");
    ck_assert_str_eq(terminal_ask(terminal, ARGS("display", "-p", "#{cursor_flag}#{alternate_on}")),
                     "10\n");
}

TEST(it_says_why_it_cannot_draw)
{
    const struct process *piped = process_run(ARGS(timerctl_path, "top"), NULL);
    ck_assert_int_eq(piped->status, 2);
    ck_assert_ptr_nonnull(strstr(piped->err, "terminal"));

    struct terminal *terminal = terminal_open(
        daemon_start(NULL),
        ARGS("sh", "-c", "TERM=dumb timerctl top; TERM=unheard-of timerctl top; exec cat"));
    await_shown(terminal, "TERM is 'dumb'\n.*TERM is 'unheard-of'");
}

TEST(it_shows_skips_and_what_is_overdue)
{
    const struct scene scene = open_top();
    call(scene.client, "timer.set",
         "{'name':'bill','cron':'* * * * *','queue':'q','history':5,'max_age':60,'paused':true}");
    advance_time(scene.client, "150s");
    answer(scene.terminal, "/", "bill");
    await_shown(scene.terminal, "SCHEDULE\nbill +paused .* overdue");
    await_shown(scene.terminal, "^FAILING\nbill +overdue");
    terminal_press(scene.terminal, "Enter");
    await_shown(scene.terminal, "2 skipped \\(paused\\)");
}
