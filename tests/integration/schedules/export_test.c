/* export, in both forms. */
#include "tests/integration/schedules/rig.h"

/* Imports into a new daemon, whose time has been moved on as far. */
static struct client *move(const char *export, const char *elapsed)
{
    struct client *client = rig_serve();
    advance_time(client, elapsed);
    feed(export, 0, "import", "--allow-commands");
    return client;
}

TEST(a_plain_export_is_sorted_and_counts_what_is_left)
{
    struct client *client = rig_serve();
    call(client, "clock.create", "{'name':'game','manual':true}");
    call(client, "timer.set", "{'name':'b','every':10,'times':10,'missed':'skip','clock':'game'}");
    call(client, "clock.tick", "{'name':'game','delta':35}");
    expect_json(get_timer(client, "b"), "{'seq':3,'skipped':3}");
    call(client, "timer.set", "{'name':'b/boot','boot':60,'queue':'q'}");
    call(client, "timer.set", "{'name':'c','rest':60,'after':0,'times':3,'queue':'q'}");
    call(client, "timer.set", "{'name':'a','after':5}");
    advance_time(client, "0");
    expect_json(json_lines(command(0, "export")->out),
                "[{'name':'a'},{'name':'b','times':7,'after':5},"
                "{'name':'b/boot','boot':60,'after':'<absent>'},{'name':'c','rest':60,'times':2}]");
}

TEST(jitter_is_not_added_twice)
{
    struct client *client = rig_serve();
    call(client, "timer.set", "{'name':'a','after':'3h','jitter':'1m'}");
    call(client, "timer.set", "{'name':'b','every':'1h','jitter':'1m'}");
    call(client, "timer.set", "{'name':'c','every':'1h','jitter':'1m','clock':'realtime'}");
    call(client, "timer.set", "{'name':'d','every':'1h','jitter':'1m','at':%lld}", FAKE_START + 60);
    call(client, "timer.set", "{'name':'e','cron':'@hourly','jitter':'1m'}");
    advance_time(client, "90m");
    const struct process *export = command(0, "export");
    expect_json(json_lines(export->out),
                "[{'after':5400,'jitter':60},{'after':1800},{'at':%lld},{'at':%lld},{}]",
                FAKE_START + 7200, FAKE_START + 7260);
    ck_assert_str_eq(export->err, "");
}

static struct client *serve_hard_cases(void)
{
    struct client *client = rig_serve();
    call(client, "timer.set", "{'name':'job','every':'1h','after':0,'queue':'q','history':5}");
    call(client, "job.take", "{'queue':'q'}");
    call(client, "job.ack", "{'job':'%s'}", string_at(next_event(client), "params.job"));
    call(client, "job.take", "{'queue':'q','prefetch':0}");
    call(client, "timer.trigger", "{'name':'job'}");
    call(client, "timer.set", "{'name':'snoozed','cron':'@daily'}");
    call(client, "timer.shift", "{'name':'snoozed','by':'1h'}");
    call(client, "timer.set", "{'name':'pending','cron':'1 0 * * *','jitter':'20h'}");
    call(client, "timer.set", "{'name':'g/held','every':'1h'}");
    call(client, "group.pause", "{'group':'g'}");
    call(client, "clock.create", "{'name':'game','manual':true}");
    call(client, "timer.set", "{'name':'played','after':9,'clock':'game'}");
    call(client, "clock.tick", "{'name':'game','delta':4}");
    call(client, "timer.set", "{'name':'owned','after':'1h','lifetime':'connection'}");
    advance_time(client, "60.000001");
    return client;
}

TEST(a_plain_export_warns_of_what_it_cannot_carry)
{
    serve_hard_cases();
    const char *said = command(0, "export")->err;
    expect_text(said, "waiting job of 1 timer (job)");
    expect_text(said, "runs of 1 timer (job)");
    expect_text(said, "next firing of 2 timers (such as pending)");
    expect_text(said, "pause of 1 timer (g/held)");
    expect_text(said, "clock of 1 timer (played)");
    expect_text(said, "left out 1 timer");
    expect_text(said, "--full");
}

TEST(a_full_export_is_exact)
{
    struct client *from = serve_hard_cases();
    const struct process *export = command(0, "export", "--full");
    expect_text(export->err, "left out 1 record");
    struct client *to = move(export->out, "60.000001");
    for (const char *const *name = ARGS("job", "snoozed", "pending", "g/held", "played"); *name;
         name++) {
        json_t *before = get_timer(from, *name);
        json_t *after = get_timer(to, *name);
        json_object_del(before, "id");
        json_object_del(after, "id");
        ck_assert_str_eq(json_show(after), json_show(before));
    }
    expect_json(call(to, "timer.runs", "{'name':'job'}"), "{'runs':[{'ok':true}]}");
    expect_absent(to, "owned");

    call(to, "clock.tick", "{'name':'game','delta':2}");
    ck_assert_str_eq(feed(export->out, 0, "import")->out, "Imported 5 timers\n");
    expect_json(get_timer(to, "played"), "{'remaining':5}");
}

TEST(timers_that_tie_keep_their_order_across_many_requests)
{
    enum {
        TIMERS = 2500
    };
    struct client *from = rig_serve();
    call(from, "clock.create", "{'name':'game','manual':true}");
    struct buffer file = {0};
    for (int i = 0; i < TIMERS; i++)
        buffer_printf(&file, "{\"name\":\"t%d\",\"after\":1,\"clock\":\"game\"}\n", i);
    feed(test_keep((void *)buffer_string(&file)), 0, "import");
    struct client *to = move(command(0, "export", "--full")->out, "0");
    call(to, "subscribe", "{}");
    call(to, "clock.tick", "{'name':'game','delta':1}");
    for (int i = 0; i < TIMERS; i++)
        expect_event(to, "timer.fired", "{'name':'t%d'}", i);
}

TEST(a_follower_is_restored_before_its_head_however_many_lie_between)
{
    struct client *from = rig_serve();
    call(from, "timer.set", "{'name':'head','every':'1h','queue':'q'}");
    for (int i = 0; i < 1100; i++)
        call(from, "timer.set", "{'name':'t%d','after':'1d','lifetime':'memory'}", i);
    call(from, "timer.set", "{'name':'follower','follows':'head','queue':'q'}");
    struct client *to = move(command(0, "export", "--full")->out, "2h");
    ck_assert_int_lt(integer_at(get_timer(to, "follower"), "id"),
                     integer_at(get_timer(to, "head"), "id"));
}
