/* What set says when it cannot do, or will not be able to do, what was typed. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/schedules/rig.h"

static void write_script(const char *name, const char *text)
{
    ck_assert_int_eq(chmod(rig_file(name, text), 0755), 0);
}

TEST(a_command_that_will_not_start_is_warned_of_with_what_to_write)
{
    static const char *const cases[][2] = {
        {"./nope.sh", "--chdir"},
        {"echo hi >> log", "--shell 'echo hi >> log'"},
        {"VAR=1", "--env"},
        {"good.sh", "./good.sh"},
        {"cd", "built into the shell"},
        {"./plain.sh", "chmod +x"},
        {"./windows.sh", "CRLF"},
        {"./foreign.sh", "/no/such/shell"},
    };
    rig_serve();
    write_script("good.sh", "#!/bin/sh -e\n");
    write_script("windows.sh", "#!/bin/sh\r\n");
    write_script("foreign.sh", "#! /no/such/shell\n");
    rig_file("plain.sh", "#!/bin/sh\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *said = command(0, "set", "t", "1h", "--", cases[i][0], "true")->err;
        expect_text(said, "will not be able to start");
        expect_text(said, cases[i][1]);
    }
    expect_text(command(0, "edit", "t", "--", "./nope.sh")->err, "will not be able to start");
    for (const char *const *good = ARGS("./good.sh", "true", "/bin/sh"); *good; good++)
        ck_assert_ptr_null(strstr(command(0, "set", "t", "1h", "--", *good)->err, "able to start"));
}

TEST(dropping_a_command_is_warned_of)
{
    rig_serve();
    const char *const *const drops[] = {
        ARGS("set", "t", "2h"),
        ARGS("set", "t", "2h", "--if-exists", "ensure"),
        ARGS("set", "t", "--if-exists", "update", "--payload", "x"),
        ARGS("set", "t", "2h", "--dry-run"),
    };
    for (size_t i = 0; i < COUNT_OF(drops); i++) {
        command(0, "set", "t", "--every", "1h", "--", "true");
        expect_text(rig_feed(NULL, 0, drops[i])->err, "timerctl edit");
    }
    ck_assert_str_eq(command(0, "set", "t", "2h", "--if-exists", "keep")->err, "");
    ck_assert_str_eq(command(0, "set", "t", "--every", "2h", "--if-exists", "update")->err, "");
}

TEST(what_an_update_ignores_is_named)
{
    struct client *client = rig_serve();
    command(0, "set", "x", "--cron", "0 3 * * *");
    const char *said =
        command(0, "set", "x", "--cron", "0 4 * * *", "--priority", "1", "--if-exists", "update")
            ->err;
    expect_text(said, "--cron, --priority ignored");
    expect_text(said, "timerctl edit x");
    expect_text(command(0, "set", "x", "--if-exists", "update", "--", "true")->err, "the command");
    expect_json(get_timer(client, "x"), "{'cron':'0 3 * * *'}");
}

TEST(two_schedules_and_times_in_the_wrong_place_say_what_to_type)
{
    struct client *client = rig_serve();
    expect_text(command(2, "set", "r", "--every", "1h", "--every", "1d")->err,
                "one timer for each");
    expect_text(command(1, "set", "r", "--at", "1730")->err, "--at 17:30");
    expect_text(command(1, "set", "r", "5pm")->err, "--at 5pm");
    expect_text(command(1, "set", "r", "--after", "tomorrow")->err, "--at tomorrow");
    expect_text(command(1, "set", "r", "in 20 minutes")->err, "--at 'in 20 minutes'");
    expect_text(command(2, "set", "r", "in", "20", "minutes")->err, "--at 'in 20 minutes'");
    expect_absent(client, "r");
}

/* Plays a fleet until the request that would set a timer, whose params it returns. */
static json_t *params_for_fleet(int listener, const char *input, const char *const *arguments)
{
    ctl_start_with(&(struct process_options){.input = input, .env = ARGS("TZ")}, arguments);
    struct client *peer = stand_in_accept(listener);
    for (;;) {
        json_t *request = next_message(peer);
        const long long id = integer_at(request, "id");
        const char *method = string_at(request, "method");
        if (strcmp(method, "daemon.info") == 0)
            answer(peer, id, "{'version':'1.1.0','fleet':{'name':'f'}}");
        else if (strcmp(method, "timer.get") == 0)
            send_line(peer,
                      "{'jsonrpc':'2.0','id':%lld,'error':{'code':1,'message':'none',"
                      "'data':{'kind':'not_found'}}}",
                      id);
        else
            return json_at(request, "params");
    }
}

TEST(a_fleet_is_told_the_name_of_this_machines_zone)
{
    char target[4096] = "";
    const bool is_link = readlink("/etc/localtime", target, sizeof target - 1) > 0;
    if (!is_link || !strstr(target, "/zoneinfo/"))
        test_skip("this machine's zone has no name");
    const char *zone = strstr(target, "/zoneinfo/") + strlen("/zoneinfo/");
    const int listener = stand_in_listen();
    const struct {
        const char *input;
        const char *const *arguments;
        const char *path;
    } uses[] = {
        {NULL, ARGS("set", "t", "--cron", "@daily"), "tz"},
        {NULL, ARGS("set", "t", "--calendar", "daily", "--tz", "local"), "tz"},
        {NULL, ARGS("set", "t", "--at", "2100-01-01 9:00"), "tz"},
        {"timers: {t: {cron: '@daily'}}", ARGS("apply", "-"), "tz"},
        {"{\"name\":\"t\",\"cron\":\"@daily\",\"tz\":\"local\"}", ARGS("import"), "tz"},
        {"{\"name\":\"t\",\"at\":\"2100-01-01\"}", ARGS("import"), "tz"},
        {"{\"record\":\"timer\",\"terms\":{\"zone\":\"local\"}}", ARGS("import"),
         "records.0.terms.zone"},
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        ck_assert_str_eq(
            string_at(params_for_fleet(listener, uses[i].input, uses[i].arguments), uses[i].path),
            zone);
}
