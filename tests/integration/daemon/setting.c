/* timer.set: its params, and what happens when the name is taken. */
#include "tests/integration/daemon/scene.h"

TEST(a_timer_has_the_documented_defaults)
{
    struct client *client = bare_scene();
    const double before = unix_now();
    const json_t *made = expect_json(call(client, "timer.set", "{'name':'tea','after':'1h'}"),
                                     "{'outcome':'created','remaining':3600}");
    const json_t *timer = expect_timer(
        client, "tea",
        "{'name':'tea','id':%lld,'state':'running','paused':false,'clock':'boottime','seq':0,"
        "'lifetime':'durable','missed':'coalesce','after':3600,'every':'<absent>',"
        "'jitter':'<absent>','priority':'<absent>','retain':'<absent>','lease':'<absent>'}",
        integer_at(made, "id"));
    ck_assert_double_eq_tol(number_at(timer, "remaining") + number_at(timer, "elapsed"), 3600,
                            1e-6);
    ck_assert_double_ge(number_at(timer, "due"), before + 3599);
    ck_assert_double_le(number_at(timer, "due"), unix_now() + 3601);
}

TEST(a_timer_shows_the_params_that_it_was_set_with)
{
    const char *params =
        "{'name':'t','at':4102444800,'every':60,'times':9,'until':4102448400,"
        "'tz':'Asia/Tokyo','clock':'realtime','missed':'skip','grace':2,'jitter':3,"
        "'priority':-4,'paused':true,'payload':[1],'lifetime':'memory','retain':5,"
        "'queue':'q','lease':6,'attempts':7,'backoff':8}";
    struct client *client = bare_scene();
    call(client, "timer.set", "%s", params);
    expect_timer(client, "t", "%s", params);
}

TEST(params_that_make_no_sense_together_are_refused_and_change_nothing)
{
    static const struct {
        const char *params;
        const char *blamed; /* any of these */
    } cases[] = {
        {"'paused':true", "after"},
        {"'after':1,'at':4102444800", "after at"},
        {"'cron':'* * * * *','after':1", "cron after"},
        {"'cron':'* * * * *','every':1", "cron every"},
        {"'calendar':'daily','at':4102444800", "calendar at"},
        {"'cron':'* * * * *','calendar':'daily'", "cron calendar"},
        {"'at':4102444800,'clock':'boottime'", "clock at"},
        {"'cron':'* * * * *','clock':'m'", "clock cron"},
        {"'every':'99us'", "every"},
        {"'every':'99us','clock':'m'", "every"},
        {"'every':0", "every"},
        {"'every':0,'clock':'scaled'", "every"},
        {"'every':1,'until':4102444800", "until"},
        {"'every':1,'until':4102444800,'clock':'m'", "until"},
        {"'at':4102444800,'every':1,'until':4102444799", "until"},
        {"'after':1,'times':2", "times"},
        {"'after':1,'tz':'UTC'", "tz"},
        {"'at':'2100-01-01','tz':'Mars/Olympus'", "tz"},
        {"'after':1,'grace':2", "grace"},
        {"'after':1,'lease':2", "lease"},
        {"'after':1,'attempts':2", "attempts"},
        {"'after':1,'backoff':2", "backoff"},
        {"'after':1,'queue':'q','lease':0", "lease"},
        {"'after':1,'clock':'scaled','lifetime':'durable'", "lifetime"},
    };
    struct client *client = scene();
    call(client, "clock.create", "{'name':'scaled','lifetime':'memory'}");
    const long long id = integer_at(set(client, "t", "'after':5"), "id");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *reply = try_call(client, "timer.set", "{'name':'t',%s}", cases[i].params);
        expect_error(reply, "invalid_params", NULL);
        expect_words(cases[i].blamed, string_at(reply, "error.data.param"));
    }
    expect_refusal(client, "not_found", "clock", "timer.set", "{'name':'t','after':1,'clock':'x'}");
    expect_timer(client, "t", "{'id':%lld,'remaining':5}", id);
    call(client, "timer.set", "{'name':'u','every':'100us','paused':true,'tz':'local','grace':1}");
}

TEST(ids_rise_and_stay_exact_in_a_double)
{
    struct client *client = scene();
    long long previous = 0;
    for (int i = 0; i < 20; i++) {
        const long long id = integer_at(set(client, i % 3 ? "a" : "b", "'after':1"), "id");
        ck_assert(id > previous && id < 1LL << 53);
        previous = id;
        tick(client, i % 2);
    }
}

TEST(replace_starts_a_new_timer_now)
{
    struct client *client = scene();
    const long long old = integer_at(set(client, "t", "'after':5,'payload':1,'every':9"), "id");
    tick(client, 4);
    call(client, "timer.pause", "{'name':'t'}");
    const long long id = integer_at(
        expect_json(set(client, "t", "'after':5"), "{'outcome':'replaced','remaining':5}"), "id");
    ck_assert_int_gt(id, old);
    ck_assert_int_eq(tick(client, 4), 0);
    ck_assert_int_eq(tick(client, 1), 1);
    expect_fired(client, "{'id':%lld,'due':9,'last':true,'payload':'<absent>'}", id);
}

TEST(keep_and_error_change_nothing)
{
    struct client *client = scene();
    const long long id = integer_at(set(client, "t", "'after':5"), "id");
    tick(client, 2);
    expect_json(set(client, "t", "'after':9,'payload':1,'if_exists':'keep'"),
                "{'id':%lld,'outcome':'kept','remaining':3}", id);
    expect_refusal(client, "exists", NULL, "timer.set",
                   "{'name':'t','after':9,'if_exists':'error'}");
    expect_timer(client, "t", "{'id':%lld,'remaining':3,'payload':'<absent>'}", id);
}

TEST(every_if_exists_creates_where_the_name_is_free)
{
    const char *const modes[] = {"replace", "update", "keep", "ensure", "error"};
    struct client *client = scene();
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        expect_json(set(client, modes[i], "'every':2,'if_exists':'%s'", modes[i]),
                    "{'outcome':'created','remaining':2}");
    }
}

TEST(update_counts_the_new_period_from_the_last_due_time)
{
    struct client *client = scene();
    const long long id = integer_at(set(client, "t", "'every':10,'payload':'old'"), "id");
    tick(client, 13);
    expect_json(set(client, "t", "'every':5,'if_exists':'update','priority':3"),
                "{'id':%lld,'outcome':'updated','remaining':2}", id);
    expect_timer(client, "t", "{'seq':1,'elapsed':3,'payload':'old','priority':'<absent>'}");
    expect_json(set(client, "t", "'every':1,'if_exists':'update'"), "{'remaining':0}");
    expect_fired(client, "{'due':10}");
    tick(client, 0);
    expect_fired(client, "{'id':%lld,'seq':2,'count':1,'due':13}", id);
    expect_timer(client, "t", "{'due':14}");
}

TEST(update_may_give_a_payload_alone_but_no_period_to_a_one_shot)
{
    struct client *client = scene();
    set(client, "t", "'after':7");
    expect_json(call(client, "timer.set", "{'name':'t','payload':'new','if_exists':'update'}"),
                "{'outcome':'updated','remaining':7}");
    expect_invalid(client, "every", "timer.set",
                   "{'name':'t','every':1,'payload':'refused','if_exists':'update'}");
    expect_invalid(client, NULL, "timer.set", "{'name':'free','payload':1,'if_exists':'update'}");
    tick(client, 7);
    expect_fired(client, "{'payload':'new','last':true}");
}

TEST(update_judges_the_period_by_the_clock_that_the_timer_is_on)
{
    struct client *client = scene();
    call(client, "timer.set", "{'name':'real','every':'1h'}");
    expect_invalid(client, "every", "timer.set",
                   "{'name':'real','every':0,'clock':'m','if_exists':'update'}");
    set(client, "manual", "'every':5");
    call(client, "timer.set", "{'name':'manual','every':0,'if_exists':'update'}");
    ck_assert_int_eq(tick(client, 1), 1);
}

TEST(update_of_a_paused_timer_keeps_the_time_waited)
{
    struct client *client = scene();
    set(client, "t", "'every':10");
    tick(client, 4);
    call(client, "timer.pause", "{'name':'t'}");
    tick(client, 100);
    set(client, "t", "'every':6,'if_exists':'update'");
    expect_timer(client, "t", "{'state':'paused','elapsed':4,'remaining':2}");
}

TEST(ensure_keeps_a_timer_whose_params_mean_the_same)
{
    struct client *client = scene();
    const long long id = integer_at(set(client, "t", "'every':60,'payload':{'a':1.5,'b':2}"), "id");
    tick(client, 70);
    const char *const same[] = {
        "'every':'1m','payload':{ 'a':1.50, 'b':2 }",
        "'every':60,'payload':{'b':2,'a':1.5}",
        "'every':60,'after':60,'payload':{'a':1.5,'b':2}",
        "'every':60,'payload':{'a':1.5,'b':2},'paused':true,'missed':'coalesce','priority':0,"
        "'jitter':0,'retain':0,'lifetime':'durable','tz':'local','grace':1",
    };
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        expect_json(set(client, "t", "%s,'if_exists':'ensure'", same[i]),
                    "{'id':%lld,'outcome':'kept','remaining':50}", id);
    }
    expect_timer(client, "t", "{'paused':false}");
}

TEST(ensure_compares_what_was_set_and_not_where_it_has_moved)
{
    struct client *client = scene();
    set(client, "t", "'after':5,'every':60,'times':4");
    tick(client, 6);
    call(client, "timer.shift", "{'name':'t','by':7}");
    call(client, "timer.trigger", "{'name':'t'}");
    expect_json(set(client, "t", "'after':5,'every':60,'times':4,'if_exists':'ensure'"),
                "{'outcome':'kept'}");
}

TEST(a_retained_timer_keeps_its_name_taken)
{
    struct client *client = scene();
    set(client, "t", "'after':1,'retain':'1h'");
    tick(client, 1e6);
    expect_fired(client, "{'last':true}");
    expect_timer(client, "t", "{'state':'done','seq':1,'due':null,'remaining':null}");
    expect_json(set(client, "t", "'after':1,'if_exists':'keep'"),
                "{'outcome':'kept','remaining':null}");
    expect_json(set(client, "t", "'after':1,'retain':'1h','if_exists':'ensure'"),
                "{'outcome':'kept'}");
    expect_invalid(client, NULL, "timer.trigger", "{'name':'t'}");
    expect_invalid(client, NULL, "timer.restart", "{'name':'t'}");
    expect_invalid(client, NULL, "timer.shift", "{'name':'t','by':1}");
    ck_assert_int_eq(tick(client, 5), 0);
    expect_json(set(client, "t", "'after':1"), "{'outcome':'replaced'}");
}

TEST(retention_runs_on_real_time_whatever_the_clock)
{
    struct client *client = scene();
    set(client, "t", "'after':1,'retain':'2ms'");
    tick(client, 1);
    WAIT_UNTIL(stat_of(client, "timers") == 0);
    expect_absent(client, "t");
}

TEST(a_timer_may_last_as_long_as_its_connection)
{
    struct client *client = bare_scene();
    struct client *owner = another(client);
    call(owner, "timer.set", "{'name':'owned','after':'1h','lifetime':'connection'}");
    call(owner, "timer.set", "{'name':'taken','after':'1h','lifetime':'connection'}");
    call(owner, "timer.set", "{'name':'left','after':'1h','lifetime':'memory'}");
    call(client, "timer.set", "{'name':'taken','after':'1h','lifetime':'connection'}");
    expect_timer(client, "owned", "{'lifetime':'connection'}");
    struct client *watcher = watcher_of(client);
    client_close(owner);
    expect_change(watcher, "owned", "cancelled");
    expect_no_event(watcher);
    expect_stats(client, "{'timers':2}");
}
