/* edit */
#include "tests/integration/schedules/rig.h"

TEST(only_what_is_given_changes)
{
    struct client *client = rig_serve();
    command(0, "set", "t", "--every", "1h", "--env", "A=1", "--env", "B=2", "--kill-after", "1m",
            "--payload", "p", "--stdin", "in", "--", "cat");
    const long long id = integer_at(get_timer(client, "t"), "id");
    advance_time(client, "10m");
    expect_text(command(0, "edit", "t", "--env", "B=3", "--priority", "2")->out,
                "env.B: (hidden) -> (hidden)\n");
    expect_json(get_timer(client, "t"),
                "{'id':%lld,'remaining':3000,'priority':2,'history':20,'payload':{'argv':['cat'],"
                "'cwd':'%s','env':{'A':'1','B':'3'},'kill_after':60,'payload':'p','stdin':'in'}}",
                id, rig_home());
    command(0, "edit", "t", "--unset", "kill-after", "--unset", "env=A", "--unset", "priority",
            "--", "wc", "-l");
    expect_json(get_timer(client, "t"), "{'priority':'<absent>','payload':{'argv':['wc','-l'],"
                                        "'env':{'A':'<absent>','B':'3'},'kill_after':'<absent>'}}");
    expect_text(command(0, "edit", "t", "--every", "60m")->out, "like that already");
}

TEST(a_new_schedule_replaces_the_old_and_keeps_the_zone)
{
    struct client *client = rig_serve();
    command(0, "set", "t", "--every", "1h");
    command(0, "edit", "t", "--cron", "0 3 * * *", "--tz", "Asia/Tokyo");
    expect_json(get_timer(client, "t"), "{'every':'<absent>','remaining':%d}", 18 * 3600);
    command(0, "edit", "t", "--cron", "0 4 * * *", "--until", "2030-02-01 09:00");
    expect_json(get_timer(client, "t"), "{'tz':'Asia/Tokyo','remaining':%d,'until':%lld}",
                19 * 3600, FAKE_START + 31 * 86400LL);
    command(0, "edit", "t", "5m", "--unset", "until");
    expect_json(get_timer(client, "t"), "{'cron':'<absent>','remaining':300}");
}

TEST(an_alert_brings_its_queue_and_takes_it_away)
{
    struct client *client = rig_serve();
    command(0, "set", "t", "1h", "--payload", "p");
    command(0, "edit", "t", "--shell", "true", "--on-failure", "echo");
    expect_json(get_timer(client, "t"),
                "{'queue':'run','attempts':1,'history':20,"
                "'failure_queue':'run-failures','payload':{'payload':'p'}}");
    command(0, "edit", "t", "--unset", "on-failure", "--attempts", "5");
    command(0, "edit", "t", "--unset", "attempts");
    expect_json(get_timer(client, "t"),
                "{'attempts':1,'failure_queue':'<absent>','payload':{'on_failure':'<absent>'}}");
}

TEST(a_dry_run_and_a_refusal_change_nothing)
{
    struct client *client = rig_serve();
    command(0, "set", "t", "--every", "1h");
    call(client, "subscribe", "{'changes':true}");
    expect_text(command(0, "edit", "t", "--every", "2h", "--dry-run")->out, "every: 1h -> 2h");
    expect_text(command(2, "edit", "t")->err, "what to change");
    expect_text(command(2, "edit", "t", "--clock", "monotonic")->err, "set it again");
    expect_text(command(2, "edit", "t", "--unset", "jiter")->err, "'jitter'");
    expect_text(command(2, "edit", "t", "--env", "A=1")->err, "for a command");
    expect_text(command(1, "edit", "t", "--cron", "H * * * *")->err, "--jitter");
    command(3, "edit", "absent", "--every", "2h");
    command(3, "edit", "t", "--every", "2h", "--id", "999999");
    expect_no_event(client);
}

TEST(the_keys_of_a_command_are_set_changed_and_unset_one_by_one)
{
    struct client *client = rig_serve();
    command(0, "set", "a", "1h", "--script", "a | b", "--ok-exit", "24", "--ok-exit", "25",
            "--env-file", "x.env", "--env-file", "~/y.env", "--nice", "5", "--io-idle", "--chdir",
            "~/work");
    expect_json(
        get_timer(client, "a"),
        "{'queue':'run','payload':{'script':'a | b','ok_exit':[24,25],'nice':5,'io_idle':true,"
        "'env_file':['%s/x.env','~/y.env'],'cwd':'~/work'}}",
        rig_home());
    command(0, "edit", "a", "--unset", "nice", "--ok-exit", "1", "--", "true");
    expect_json(get_timer(client, "a"), "{'payload':{'script':'<absent>','exec':['true'],'nice':'<"
                                        "absent>','ok_exit':[1],'io_idle':true}}");
    expect_text(command(2, "edit", "a", "--nice", "99")->err, "--nice");
    expect_text(command(2, "set", "b", "1h", "--script", "a", "--shell", "b")->err, "only one");
}
