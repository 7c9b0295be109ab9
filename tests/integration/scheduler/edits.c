/* timer.edit, and what timer.set says of dry runs, ignored params and the newer schedules. */
#include "tests/integration/daemon/scene.h"

static struct client *scene_with(const char *params)
{
    struct client *client = client_connect(daemon_start_fake(NULL));
    call(client, "timer.set", "{'name':'t',%s}", params);
    advance_time(client, "10s");
    return client;
}

/* What was set ten seconds ago, the edit, and the timer afterwards. */
static const char *const edits[][3] = {
    {"'every':60,'payload':1", "'payload':2", "'remaining':50,'every':60,'payload':2"},
    {"'every':60,'payload':1", "'unset':['payload','cron']", "'remaining':50,'payload':'<absent>'"},
    {"'every':60", "'every':30", "'remaining':20"},
    {"'every':60", "'after':5", "'remaining':5,'every':60"},
    {"'after':5,'every':60", "'unset':['after']", "'remaining':55,'after':'<absent>'"},
    {"'after':5,'every':60", "'unset':['every']", "'remaining':55,'every':'<absent>'"},
    {"'after':60", "'every':5", "'remaining':50,'every':5"},
    {"'every':60", "'cron':'0 * * * *','tz':'UTC'",
     "'remaining':3590,'clock':'realtime','every':'<absent>'"},
    {"'cron':'0 3 * * *','tz':'UTC'", "'every':60",
     "'remaining':60,'clock':'boottime','cron':'<absent>','tz':'<absent>'"},
    {"'cron':'0 3 * * *','tz':'UTC'", "'tz':'Europe/Berlin'", "'remaining':7190"},
    {"'cron':'0 3 * * *','tz':'Europe/Berlin'", "'calendar':'04:00'",
     "'remaining':10790,'tz':'Europe/Berlin','cron':'<absent>'"},
    {"'cron':'0 3 * * *','tz':'Europe/Berlin'", "'until':'2030-01-02'",
     "'until':1893538800,'remaining':7190"},
    {"'every':60,'queue':'q'", "'rest':20", "'remaining':20,'every':'<absent>'"},
    {"'rest':60,'queue':'q'", "'every':20", "'remaining':20,'rest':'<absent>'"},
    {"'every':60", "'boot':0", "'remaining':null,'boot':0,'every':'<absent>'"},
    {"'every':60,'queue':'q'", "'lease':5,'history':3", "'lease':5,'history':3,'attempts':25"},
    {"'every':60,'queue':'q','lease':5,'failure_queue':'f'", "'unset':['queue']",
     "'queue':'<absent>','failure_queue':'<absent>'"},
    {"'every':60,'missed':'skip','grace':5", "'missed':'all'", "'grace':'<absent>'"},
    {"'after':1,'queue':'q'", "'attempts':2", "'state':'waiting','job':{'state':'queued'}"},
    {"'after':1,'retain':60", "'payload':1", "'state':'done'"},
    {"'after':1,'retain':60", "'after':2", "'state':'running','remaining':2,'seq':1"},
};

TEST(an_edit_changes_what_is_given_and_a_dry_run_shows_the_same)
{
    struct client *client = client_connect(daemon_start_fake(NULL));
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        call(client, "timer.set", "{'name':'t%zu',%s}", i, edits[i][0]);
    advance_time(client, "10s");
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *name = test_format("t%zu", i);
        const json_t *before = get(client, name);
        const json_t *foreseen =
            call(client, "timer.edit", "{'name':'%s','dry_run':true,%s}", name, edits[i][1]);
        ck_assert(json_equal(get(client, name), before));
        json_t *edited = call(client, "timer.edit", "{'name':'%s',%s}", name, edits[i][1]);
        expect_json(edited, "{'name':'%s','id':%lld,%s}", name, integer_at(before, "id"),
                    edits[i][2]);
        ck_assert(json_equal(edited, foreseen) && json_equal(edited, get(client, name)));
    }
}

TEST(an_edit_refuses_what_it_cannot_do)
{
    static const char *const refusals[][2] = {
        {"'clock':'realtime'", "clock"}, {"'lifetime':'memory'", "lifetime"},
        {"'paused':true", "paused"},     {"'if_exists':'keep'", "if_exists"},
        {"'lease':5", "lease"},          {"'tz':'UTC'", "tz"},
        {"'unset':['paylod']", "unset"}, {"'unset':[1]", "unset"},
        {"'unset':['name']", "unset"},   {"'unset':['jitter'],'jitter':1", "unset"},
        {"'unset':['every']", "after"},  {"'boot':1,'after':1", "after"},
    };
    struct client *client = scene_with("'every':60");
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        expect_invalid(client, refusals[i][1], "timer.edit", "{'name':'t',%s}", refusals[i][0]);
    expect_refusal(client, "not_found", "id", "timer.edit", "{'name':'t','id':99}");
}

TEST(an_update_names_the_params_that_it_ignored)
{
    static const char *const updates[][2] = {
        {"'cron':'0 4 * * *'", "['cron']"},
        {"'cron':'0 3 * * *','tz':'UTC','payload':1,'priority':0,'paused':false", "'<absent>'"},
        {"'tz':'Europe/Berlin','cron':'0 3 * * *'", "['tz']"},
        {"'times':5", "'<absent>'"},
        {"'after':5,'times':4,'queue':'q'", "['after','times','queue']"},
    };
    struct client *client = scene_with("'cron':'0 3 * * *','tz':'UTC','times':5");
    for (size_t i = 0; i < COUNT_OF(updates); i++)
        expect_json(
            call(client, "timer.set", "{'name':'t','if_exists':'update',%s}", updates[i][0]),
            "{'outcome':'updated','ignored':%s}", updates[i][1]);
}

TEST(a_dry_run_is_not_announced)
{
    struct client *client = scene_with("'every':60");
    struct client *watcher = watcher_of(client);
    expect_json(call(client, "timer.set", "{'name':'new','after':0,'dry_run':true}"),
                "{'id':null,'outcome':'created','remaining':0}");
    expect_json(
        call(client, "timer.set", "{'name':'t','every':60,'if_exists':'ensure','dry_run':true}"),
        "{'id':1,'outcome':'kept','remaining':50}");
    expect_invalid(client, "until", "timer.set",
                   "{'name':'t','cron':'@daily','until':1,'dry_run':true}");
    expect_absent(client, "new");
    expect_no_event(watcher);
}

TEST(a_tick_says_how_many_frames_it_skipped)
{
    struct client *client = scene();
    expect_json(call(client, "clock.tick", "{'name':'m','delta':1,'frame':0}"),
                "{'skipped_frames':'<absent>'}");
    expect_json(call(client, "clock.tick", "{'name':'m','delta':1,'frame':30}"),
                "{'skipped_frames':29}");
}

TEST(an_edit_can_depend_on_the_payload_that_was_read)
{
    struct client *client = scene();
    set(client, "t", "'after':1,'payload':{'a':1,'b':2}");
    call(client, "timer.edit", "{'name':'t','payload':{'a':3},'if_payload':{'b':2,'a':1}}");
    expect_refusal(client, "busy", "if_payload", "timer.edit",
                   "{'name':'t','payload':{'b':4},'if_payload':{'a':1,'b':2}}");
    expect_timer(client, "t", "{'payload':{'a':3,'b':'<absent>'}}");
}

TEST(an_edit_drops_the_params_that_no_longer_fit_and_no_others)
{
    const char *const cases[][3] = {
        {"'boot':1,'every':9", "'every':5", "'boot':1,'every':5"},
        {"'boot':1,'every':9", "'boot':2", "'boot':2,'every':9"},
        {"'boot':1,'every':9", "'cron':'@daily'", "'boot':'<absent>','every':'<absent>'"},
        {"'every':9", "'boot':1,'every':9", "'boot':1,'every':9"},
        {"'every':9,'start':4102444800", "'after':5", "'start':'<absent>','every':9"},
        {"'every':9,'after':5", "'start':4102444800", "'after':'<absent>','every':9"},
        {"'after':9,'max_wait':99", "'after':5", "'max_wait':99"},
        {"'after':9,'max_wait':99", "'cron':'@daily'", "'max_wait':'<absent>'"},
        {"'after':9,'every':9", "'follows':'h'", "'after':'<absent>','every':'<absent>'"},
        {"'follows':'h','after':9", "'follows':'i'", "'after':9"},
        {"'follows':'h'", "'every':9", "'follows':'<absent>'"},
        {"'every':9,'jitter':1,'fixed_jitter':true", "'unset':['jitter']",
         "'fixed_jitter':'<absent>'"},
        {"'every':9,'queue':'q','failure_queue':'f','alert_after':3", "'unset':['failure_queue']",
         "'alert_after':'<absent>'"},
    };
    struct client *client = bare_scene();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        call(client, "timer.set", "{'name':'t',%s}", cases[i][0]);
        expect_json(call(client, "timer.edit", "{'name':'t',%s}", cases[i][1]), "{%s}",
                    cases[i][2]);
    }
}
