/* namespace.export and namespace.import, between real daemons. */
#include <stdlib.h>

#include "tests/support/support.h"

/* Calls with these params as they are. Gives the whole reply. */
static json_t *try_import(struct client *client, const json_t *records, bool is_dry_run)
{
    send_bytes(client, text_of(test_format(
                           "{\"jsonrpc\":\"2.0\",\"id\":%lld,\"method\":\"namespace.import\","
                           "\"params\":{\"dry_run\":%s,\"records\":%s}}\n",
                           ++client->last_id, is_dry_run ? "true" : "false",
                           (char *)test_keep(json_dumps(records, JSON_ENSURE_ASCII)))));
    return next_reply(client);
}

static void import(struct client *client, const json_t *records)
{
    expect_json(try_import(client, records, false), "{'result':{'count':%zu}}",
                json_array_size(records));
}

static json_t *export(struct client *client, const char *params)
{
    return json_at(expect_json(call(client, "namespace.export", "%s", params), "{'cursor':null}"),
                   "records");
}

/* A page at a time, as a client with little memory would. Gives the number of pages. */
static int move_all(struct client *from, struct client *to, const char *match)
{
    int pages = 0;
    for (const char *cursor = ""; cursor; pages++) {
        const json_t *page = call(from, "namespace.export", "{%s%s}", match, cursor);
        const char *next = json_string_value(json_at(page, "cursor"));
        import(to, json_at(page, "records"));
        cursor = next ? test_format("%s'cursor':'%s'", *match ? "," : "", next) : NULL;
    }
    return pages;
}

static struct client *new_client(void)
{
    return client_connect(daemon_start_fake(NULL));
}

static const char *take_one(struct client *client, const char *queue)
{
    call(client, "job.take", "{'queue':'%s'}", queue);
    return string_at(expect_event(client, "job.assigned", "{}"), "job");
}

TEST(a_saved_game_is_loaded_over_the_one_in_progress)
{
    struct client *client = new_client();
    call(client, "clock.create", "{'name':'game','manual':true,'lifetime':'memory'}");
    call(client, "timer.set", "{'name':'g/wave','every':10,'clock':'game','payload':'é\\n'}");
    call(client, "clock.tick", "{'name':'game','delta':25,'frame':1}");
    const json_t *saved = export(client, "{'match':'g/*'}");
    call(client, "clock.tick", "{'name':'game','delta':100,'frame':2}");
    import(client, saved);
    expect_json(call(client, "clock.get", "{'name':'game'}"), "{'now':25,'lifetime':'memory'}");
    expect_json(call(client, "timer.get", "{'name':'g/wave'}"),
                "{'seq':2,'remaining':5,'payload':'é\\n','lifetime':'memory'}");

    call(client, "timer.set", "{'name':'other','after':1,'clock':'game'}");
    call(client, "clock.tick", "{'name':'game','delta':0.5,'frame':2}");
    for (int is_dry_run = 0; is_dry_run < 2; is_dry_run++)
        expect_error(try_import(client, saved, is_dry_run), "exists", "records");
    expect_json(call(client, "timer.get", "{'name':'g/wave'}"), "{'remaining':4.5}");
}

TEST(a_match_brings_only_what_its_timers_need)
{
    struct client *client = new_client();
    for (const char *const *name = ARGS("a", "b"); *name; name++) {
        call(client, "clock.create", "{'name':'%s'}", *name);
        call(client, "timer.set", "{'name':'%s/1','after':9,'clock':'%s'}", *name, *name);
        call(client, "timer.set", "{'name':'%s/2','after':9,'clock':'%s'}", *name, *name);
        call(client, "group.pause", "{'group':'%s'}", *name);
    }
    expect_json(export(client, "{'match':'a/*'}"),
                "[{'record':'clock','name':'a'},{'record':'group','name':'a'},"
                "{'record':'timer'},{'record':'timer'}]");
    expect_json(export(client, "{'match':'none'}"), "[]");
    ck_assert_uint_eq(json_array_size(export(client, "{}")), 8);
    expect_refusal(client, "invalid_params", "cursor", "namespace.export", "{'cursor':'x'}");
}

TEST(time_goes_on_as_if_the_daemon_had_been_stopped)
{
    struct client *from = new_client();
    struct client *to = new_client();
    call(from, "clock.create", "{'name':'fast','scale':2}");
    call(from, "timer.set", "{'name':'boottime','after':1000}");
    call(from, "timer.set", "{'name':'monotonic','after':1000,'clock':'monotonic'}");
    call(from, "timer.set", "{'name':'realtime','at':%lld}", FAKE_START + 1000);
    call(from, "timer.set", "{'name':'scaled','after':1000,'clock':'fast'}");
    call(from, "timer.set", "{'name':'paused','after':1000,'paused':true}");
    advance_time(from, "100s");
    advance_time(to, "300s");
    import(to, export(from, "{}"));
    expect_json(call(to, "timer.get", "{'name':'boottime'}"), "{'remaining':700}");
    expect_json(call(to, "timer.get", "{'name':'monotonic'}"), "{'remaining':900}");
    expect_json(call(to, "timer.get", "{'name':'realtime'}"), "{'remaining':700}");
    expect_json(call(to, "timer.get", "{'name':'scaled'}"), "{'remaining':400}");
    expect_json(call(to, "timer.get", "{'name':'paused'}"), "{'remaining':1000}");
}

TEST(equal_deadlines_and_waiting_jobs_keep_their_order)
{
    struct client *from = new_client();
    struct client *to = new_client();
    for (int i = 0; i < 8; i++) {
        call(from, "timer.set", "{'name':'tie%d','after':100}", i);
        call(from, "timer.set", "{'name':'job%d','after':%d,'queue':'q'}", i, 8 - i);
    }
    advance_time(from, "10s");
    take_one(from, "q");
    call(to, "timer.set", "{'name':'first','after':0,'queue':'q'}");
    import(to, export(from, "{}"));
    call(to, "subscribe", "{'match':'tie*'}");
    advance_time(to, "100s");
    for (int i = 0; i < 8; i++)
        expect_event(to, "timer.fired", "{'name':'tie%d'}", i);
    call(to, "job.take", "{'queue':'q','prefetch':9}");
    expect_event(to, "job.assigned", "{'name':'first'}");
    for (int i = 7; i >= 0; i--)
        expect_event(to, "job.assigned", "{'name':'job%d','attempt':1}", i);
}

TEST_EACH(many_pages_move_whole_and_are_durable, 2)
{
    enum {
        TIMERS = 800,
        RUNS = 70
    };
    struct client *from = new_client();
    struct daemon *target = daemon_start_fake(NULL);
    call(from, "clock.create", "{'name':'game','manual':true}");
    for (int i = 0; i < TIMERS; i++)
        send_request(from, "timer.set", "{'name':'t%d','after':9,'clock':'game'}", i);
    for (int i = 0; i < TIMERS; i++)
        next_reply(from);
    call(from, "timer.set", "{'name':'talker','every':'1d','queue':'q','history':%d}", RUNS);
    call(from, "job.take", "{'queue':'q'}");
    for (int i = 0; i < RUNS; i++) {
        call(from, "timer.trigger", "{'name':'talker'}");
        call(from, i % 3 ? "job.fail" : "job.ack", "{'job':'%s','result':'%8000d'}",
             string_at(expect_event(from, "job.assigned", "{}"), "job"), i);
    }
    ck_assert_int_ge(move_all(from, client_connect(target), _i ? "'match':'t*'" : ""), 3);

    daemon_kill(target);
    daemon_launch(target);
    struct client *to = client_connect(target);
    ck_assert(json_equal(call(from, "timer.runs", "{'name':'talker','limit':1000}"),
                         call(to, "timer.runs", "{'name':'talker','limit':1000}")));
    expect_json(call(to, "clock.tick", "{'name':'game','delta':9}"), "{'fired':%d}", TIMERS);
}

TEST(a_payload_keeps_its_digits_and_no_number_needs_more_than_a_double)
{
    struct client *from = new_client();
    struct client *to = new_client();
    call(from, "timer.set", "{'name':'a','every':60,'jitter':9,'payload':100000000000000000001}");
    const char *text = test_keep(json_dumps(export(from, "{}"), 0));
    json_t *rounded = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    import(to, rounded);
    json_decref(rounded);
    send_request(to, "timer.get", "{'name':'a'}");
    next_line(to);
    ck_assert_ptr_nonnull(
        strstr(test_format("%.*s", TEXT_ARGS(to->line)), "100000000000000000001"));
    ck_assert(json_equal(json_at(export(from, "{}"), "0.progress"),
                         json_at(export(to, "{}"), "0.progress")));
}

#define EXPORTED                                                                                   \
    "'exported':{'boottime':0,'monotonic':0,'realtime':0,'boottime_offset':0,'monotonic_offset':"  \
    "0}"
#define TIMER_WITH(members)                                                                        \
    "{'record':'timer','id':2,'name':'b','start':'after','first':1,'due':1,'span':1," EXPORTED     \
    "," members "}"
#define TIMER(members) TIMER_WITH("'clock':'boottime'," members)

static const char *const damages[][3] = {
    {"7", "invalid_params", "it is not from namespace.export"},
    {"{'name':'b','after':5}", "invalid_params", "it is not from namespace.export"},
    {"{'record':'timer','name':'b'}", "invalid_params", "its id cannot be right"},
    {TIMER("'colour':1"), "invalid_params", "member \"colour\" is unknown"},
    {TIMER("'namespace':'user:7'"), "invalid_params", "member \"namespace\" is unknown"},
    {TIMER("'queue':'a','queue':'run'"), "invalid_params", "\"queue\" is given twice"},
    {TIMER("'terms':{},'terms':{}"), "invalid_params", "\"terms\" is given twice"},
    {TIMER("'terms':[]"), "invalid_params", "its terms cannot be right"},
    {TIMER("'priority':128"), "invalid_params", "its priority cannot be right"},
    {TIMER("'priority':'high'"), "invalid_params", "its priority cannot be right"},
    {TIMER("'payload':{}"), "invalid_params", "its payload cannot be right"},
    {TIMER("'payload':'[1,'"), "invalid_params", "its payload cannot be right"},
    {TIMER("'payload':'\\'\\\\ud83d\\''"), "invalid_params", "its payload cannot be right"},
    {TIMER("'lifetime':'long'"), "invalid_params", "its lifetime cannot be right"},
    {TIMER("'flags':'done'"), "invalid_params", "it is done"},
    {TIMER("'job':{'state':'ready'}"), "invalid_params", "no queue"},
    {TIMER("'terms':{'every':1}"), "invalid_params", "100us"},
    {TIMER("'terms':{'zone':'Mars/Olympus'}"), "invalid_params", "Mars/Olympus"},
    {TIMER_WITH("'clock':'gone'"), "not_found", "gone"},
    {"{'record':'group','name':'a/b'}", "invalid_params", "'/'"},
    {"{'record':'clock','name':'c','scale':1000000000,'reading':0,'since':0}", "invalid_params",
     "exported"},
    {"{'record':'clock','name':'realtime','scale':1000000000,'reading':0,'since':0," EXPORTED "}",
     "invalid_params", "realtime is the kernel's"},
};

TEST(a_damaged_record_is_named_and_nothing_is_imported)
{
    struct client *client = new_client();
    const char *sound = "{'record':'timer','id':1,'name':'a','clock':'boottime','start':'after',"
                        "'first':1,'due':1,'span':1,'flags':'paused'," EXPORTED "}";
    call(client, "subscribe", "{'changes':true}");
    for (size_t i = 0; i < 2 * COUNT_OF(damages); i++) {
        const char *const *damage = damages[i / 2];
        const json_t *reply =
            try_call(client, "namespace.import", "{'records':[%s,%s],'dry_run':%s}", sound,
                     damage[0], i % 2 ? "true" : "false");
        ck_assert_msg(json_object_get(reply, "error"), "%s was taken", damage[0]);
        const char *message = string_at(reply, "error.message");
        ck_assert_msg(strstr(message, "records[1]: ") == message && strstr(message, damage[2]),
                      "%s: %s", damage[0], message);
        expect_json(json_at(reply, "error.data"), "{'kind':'%s','index':1}", damage[1]);
    }
    expect_json(call(client, "namespace.import", "{'records':[%s],'dry_run':true}", sound),
                "{'count':1}");
    expect_no_event(client);
    expect_json(export(client, "{}"), "[]");
    call(client, "namespace.import", "{'records':[%s]}", sound);
    expect_json(call(client, "timer.get", "{'name':'a'}"), "{'state':'paused'}");
}

TEST(waking_the_machine_is_checked_as_for_a_set)
{
    struct client *client =
        client_connect_as(daemon_start(NULL), (struct identity){.uid = 4711, .gid = 4711});
    for (int is_dry_run = 0; is_dry_run < 2; is_dry_run++)
        expect_refusal(client, "denied", "records", "namespace.import",
                       "{'records':[%s],'dry_run':%s}", TIMER("'terms':{'wake':1}"),
                       is_dry_run ? "true" : "false");
    call(client, "namespace.import", "{'records':[%s]}", TIMER("'terms':{'wake':0}"));
}

TEST(an_import_keeps_to_the_memory_limit)
{
    struct client *from = new_client();
    struct client *to = client_connect(daemon_start_fake(ARGS("--max-memory", "1M")));
    call(from, "timer.set", "{'name':'a','after':9,'payload':'%30000d'}", 0);
    json_t *records = export(from, "{}");
    for (int i = 0; i < 60; i++) {
        json_object_set_new(json_array_get(records, 0), "name", json_sprintf("t%d", i));
        json_t *reply = try_import(to, records, false);
        if (json_object_get(reply, "error")) {
            ck_assert_int_gt(i, 10);
            expect_error(reply, "limit", "records");
            return;
        }
    }
    test_fail("60 payloads of 30 kB fitted in 1 MiB");
}
