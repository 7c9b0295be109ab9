/* Every param in the table is stored and exported. A fleet runs this on PostgreSQL too. */
#include "proto/timer_params.h"
#include "tests/support/support.h"

/* What a param may need beside it, the least first, since company could hide that it is lost. */
static const char *const companies[] = {
    "",
    ",'after':3600",
    ",'every':3600",
    ",'queue':'q'",
    ",'after':3600,'queue':'q'",
    ",'after':3600,'missed':'skip'",
    ",'after':3600,'clock':'realtime'",
    ",'after':3600,'jitter':60",
    ",'cron':'0 3 29 2 *'",
    ",'after':3600,'queue':'q','failure_queue':'f'",
};

/* For params whose type does not say what they take. */
static const char *const samples[][2] = {
    {"cron", "'0 3 29 2 *'"},
    {"calendar", "'2150-*-1..7 09:00'"},
    {"rrule", "'DTSTART:21500101T090000\\nRRULE:FREQ=WEEKLY;INTERVAL=2'"},
    {"exclude", "['*-12-25','2150-01-01..2150-01-06']"},
    {"tz", "'Asia/Tokyo'"},
    {"clock", "'monotonic'"},
};

static const char *sample_of(const struct param *param)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        if (strcmp(samples[i][0], param->name.bytes) == 0)
            return samples[i][1];
    switch (param->type) {
    case PARAM_BOOLEAN:
        return "true";
    case PARAM_INTEGER:
        return "7";
    case PARAM_DURATION:
        return "'3650d'";
    case PARAM_INSTANT:
        return "'2150-01-01'";
    case PARAM_WORD:
        return test_format("'%s'", param->words[1]);
    default:
        return "'sample'";
    }
}

/* A name and a lifetime are what every stored timer has. A fleet has no one machine. */
static bool is_tried(int index, bool is_fleet)
{
    if (is_fleet && (index == TIMER_PARAM_BOOT || index == TIMER_PARAM_WAKE))
        return false;
    return !timer_params[index].is_request_only && index != TIMER_PARAM_NAME &&
           index != TIMER_PARAM_LIFETIME;
}

/* Without what time or an import changes. */
static json_t *get_lasting(struct client *client, const char *name)
{
    json_t *timer = call(client, "timer.get", "{'name':'%s'}", name);
    for (const char *const *member = ARGS("id", "due", "remaining", "elapsed"); *member; member++)
        json_object_del(timer, *member);
    return timer;
}

/* Gives the timer, which is named after the param. NULL if this user may not have it. */
static json_t *set_alone(struct client *client, const struct param *param)
{
    const char *name = param->name.bytes;
    for (size_t i = 0; i < COUNT_OF(companies); i++) {
        if (strstr(companies[i], test_format("'%s':", name)))
            continue;
        json_t *reply = try_call(client, "timer.set", "{'name':'%s','%s':%s%s}", name, name,
                                 sample_of(param), companies[i]);
        if (json_object_get(reply, "result"))
            return expect_json(get_lasting(client, name), "{'%s':'<any>'}", name);
        if (strcmp(string_at(reply, "error.data.kind"), "denied") == 0)
            return NULL;
    }
    test_fail("%s cannot be set; give it a sample, or the company that it needs", name);
}

static void expect_timers(struct client *client, json_t *const timers[TIMER_PARAM_COUNT])
{
    for (int i = 0; i < TIMER_PARAM_COUNT; i++) {
        const json_t *found = timers[i] ? get_lasting(client, timer_params[i].name.bytes) : NULL;
        if (found && !json_equal(found, timers[i]))
            test_fail("got:      %s\nexpected: %s", json_show(found), json_show(timers[i]));
    }
}

TEST(each_param_alone_outlasts_a_restart_an_export_and_an_import)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    const bool is_fleet = json_object_get(call(client, "daemon.info", "{}"), "fleet");
    json_t *timers[TIMER_PARAM_COUNT];
    for (int i = 0; i < TIMER_PARAM_COUNT; i++)
        timers[i] = is_tried(i, is_fleet) ? set_alone(client, &timer_params[i]) : NULL;
    daemon_restart(daemon);
    client = client_connect(daemon);
    expect_timers(client, timers);

    const json_t *page = expect_json(call(client, "namespace.export", "{}"), "{'cursor':null}");
    daemon = daemon_start(NULL);
    client = client_connect(daemon);
    call(client, "namespace.import", "{'records':%s}", json_show(json_at(page, "records")));
    expect_timers(client, timers);
    daemon_restart(daemon);
    expect_timers(client_connect(daemon), timers);
}
