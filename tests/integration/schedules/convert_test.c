/* convert. Its files are applied, and their commands run. */
#include <sys/stat.h>

#include "tests/integration/schedules/rig.h"

static const char *option;

static const char *convert(const char *crontab)
{
    return feed(crontab, 0, "convert", option)->out;
}

/* Converts and applies, and gives the timers in the crontab's order. */
static json_t *move(struct client *client, const char *crontab)
{
    json_t *timers = json_lines(feed(convert(crontab), 0, "apply", "-", "--json")->out);
    for (size_t i = 0; i < json_array_size(timers); i++)
        json_array_set(timers, i, get_timer(client, string_at(json_array_get(timers, i), "name")));
    return timers;
}

/* Runs each job in turn, and gives what they left in the file "out" in the home folder. */
static const char *run_all(const char *crontab)
{
    struct client *client = rig_serve();
    json_t *timers = move(client, crontab);
    rig_start_runner(client);
    for (size_t i = 0; i < json_array_size(timers); i++)
        rig_run(client, string_at(json_array_get(timers, i), "name"));
    return read_file(test_format("%s/out", rig_home()), NULL);
}

static const char *const runs[][2] = {
    {"A = \"two words \"\n0 3 * * * echo \"<$A>\" >> out\nA=''\n0 4 * * * echo \"<$A>\" >> out\n",
     "<two words >\n<>\n"},
    {"@daily echo \"${A-unset}\" >> out\nA=b # c  \n@hourly echo \"$A\" >> out\n",
     "unset\nb # c\n"},
    {"B=$HOME/bin\n0 3 * * * echo \"$B\" > out\n", "$HOME/bin\n"},
    {"0 3 * * * date -u -d @0 +\\%F >> out # note\n", "1970-01-01\n"},
    {"0 3 * * * cat > out%one%two\n", "one\ntwo\n"},
    {"0 3 * * * cat > out%100\\% a\\b%%\n", "100% a\\b\n\n"},
    {"0 3 * * * printf '\\%s\\n' 'a\\\\b' \\! > out\n", "a\\b\n!\n"},
    {"0 3 * * * echo $PATH $SHELL > out\n",
     "/usr/bin:/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin /bin/sh\n"},
    {"SHELL=/bin/bash\n0 3 * * * [[ -n $BASH ]] && echo $SHELL > out\n", "/bin/bash\n"},
    {"0 3 * * * -n echo flagged > out\n", "flagged\n"},
    {"script=a\nB=null\n0 3 * * * echo $script $B > out\n", "a null\n"},
    {"0 3 * * * [ \"$(echo ';')\" = ';' ] && echo met > out 2>&1\n", "met\n"},
    {"0 3 * * * echo x >> out\n0 3 * * * echo x >> out\n", "x\nx\n"},
    {"\xef\xbb\xbf# c\r\n \t\r\n\t0\t3 * *  *\techo a >> out\r\n@daily echo b >> out", "a\nb\n"},
};

TEST_EACH(the_commands_do_what_cron_would_have_them_do, COUNT_OF(runs))
{
    if (strstr(runs[_i][0], "bash"))
        require_program("/bin/bash");
    ck_assert_str_eq(run_all(runs[_i][0]), runs[_i][1]);
}

TEST(schedules_that_only_cron_takes_become_their_equals)
{
    struct client *client = rig_serve();
    option = "--dialect=debian";
    expect_json(move(client, "*/90 * * * * a\n5-59/70 */30 * * * a\n0 22-2,5 * * * a\n"
                             "0 0 31-1 * mon a\n0 0 30 2 mon a\n0 0 */40 jan-mar/20 */9 a\n"
                             "@reboot a\nCRON_TZ=Asia/Tokyo\n@weekly a\n"),
                "[{'cron':'0 * * * *','missed':'skip'},{'cron':'5 */24 * * *'},"
                "{'cron':'0 5 * * *'},{'cron':'0 0 * * mon'},{'cron':'0 0 30 2 mon'},"
                "{'cron':'0 0 */31 1 */8'},{'boot':0,'missed':'coalesce'},{'tz':'local'}]");
    expect_text(convert("*/90 * * * * a"), "# timerd: The crontab has \"*/90 * * * *\"");
}

TEST(cronies_own_forms_need_no_dialect)
{
    expect_json(move(rig_serve(),
                     "0 9 * * sat-sun a\n0 9 * * 1,5-0 a\n15~45 * * * * a\n~ 3 * * * a\n"
                     "0 4~4 * * * a\nRANDOM_DELAY=30\nCRON_TZ=Asia/Tokyo\n@daily a\n"
                     "5~10 3 * * * a\n* * * * * a\n"),
                "[{'cron':'0 9 * * 6-7'},{'cron':'0 9 * * 1,5-7'},"
                "{'cron':'15 * * * *','jitter':1800,'fixed_jitter':true},{'cron':'0 3 * * "
                "*','jitter':3540},"
                "{'cron':'0 4 * * *','jitter':'<absent>'},{'jitter':1800,'tz':'Asia/Tokyo'},"
                "{'cron':'5 3 * * *','jitter':2100},{'cron':'* * * * *'}]");
    for (const char *const *line = ARGS("15~45 * * * * a", "0 3 * * * -n a"); *line; line++)
        expect_text(feed(*line, 1, "convert", "--dialect", "debian")->err, "only cronie");
}

TEST(a_line_that_crons_read_apart_needs_its_dialect)
{
    struct client *client = rig_serve();
    for (const char *const *line = ARGS("0 23-7/2,8 * * * a", "0 3 * * * a $(date +%F)",
                                        "0 3 * * * sh -c 'a `date +%F`'");
         *line; line++)
        expect_text(feed(*line, 1, "convert")->err, "--dialect");
    expect_text(feed("@daily a", 2, "convert", "--dialect", "vixie")->err, "busybox");
    option = "--dialect=cronie";
    expect_json(move(client, "0 23-7/2,8 * * * a $(date +%F)"),
                "[{'cron':'0 8 * * *','payload':{'stdin':'F)\\n'}}]");
    option = "--dialect=busybox";
    expect_json(
        move(client, "0 23-7/2,8 * * * a $(date +%F)\n0 0 */10 nov-feb fri-mon a\n"
                     "5/10 0-23 1 * 0-6 a\n"),
        "[{'cron':'0 1,3,5,7,8,23 * * *','payload':{'argv':['/bin/sh','-c','a $(date +%%F)']}},"
        "{'cron':'0 0 10,20,30 1,2,11,12 0,1,5,6'},{'cron':'5 * 1 * *'}]");
}

TEST(a_slow_run_does_not_hold_up_the_next_minutes)
{
    struct client *client = rig_serve();
    move(client, "* * * * * php artisan schedule:run\n");
    call(client, "job.take", "{'queue':'run','prefetch':8}");
    call(client, "timer.edit", "{'name':'%s','lease':3600}",
         string_at(call(client, "timer.list", "{}"), "timers.0.name"));
    advance_time(client, "4m");
    for (int minute = 1; minute <= 4; minute++)
        expect_event(client, "job.assigned", "{'seq':%d}", minute);
}

TEST(only_one_test_before_one_simple_command_becomes_a_condition)
{
    expect_json(move(rig_serve(),
                     "MAILTO=ops\n@daily [ -f /flag ] && job 'a;b' >/dev/null 2>&1 # it's\n"
                     "SHELL=/bin/bash\n@daily test -x /a && /a\n"),
                "[{'payload':{'only_if':'[ -f /flag ]'}},"
                "{'payload':{'only_if':'test -x /a','exec':['/bin/bash','-c','/a']}}]");
    for (const char *const *line =
             ARGS("[ -f a ] && b && c", "[ -f a ] && b || c", "[ -f a ] && b; c",
                  "[ -f a ] && b | c", "[ -f a ] && b &", "[ -f a ] && { b; }", "[ -f a ] && (b)",
                  "[ -f a ] || b", "cd /a && b", "[ -f a ] && ! b", "[ a ] && [ b ] && c",
                  "[ '&&' = a ]", "[ ${A:=1} ] && b", "[ -f a ] && 'b", "[ a ] # && b");
         *line; line++)
        ck_assert_msg(!strstr(convert(test_format("@daily %s\n", *line)), "only-if"), "%s", *line);
}

TEST(mailto_becomes_mail_on_failure)
{
    struct client *client = rig_serve();
    const char *mail =
        rig_file("mail", "#!/bin/sh\n{ printf '%s|' \"$@\"; cat; } > got; mv got out\n");
    ck_assert_int_eq(chmod(mail, 0755), 0);
    json_t *timers = move(client, test_format("PATH=%s:/usr/bin:/bin\nMAILTO=a@b, it's $(x)\n"
                                              "@daily echo oh; false\nMAILTO=\"\"\n@daily false\n",
                                              rig_home()));
    expect_json(timers, "[{'failure_queue':'run-failures'},"
                        "{'failure_queue':'<absent>','payload':{'on_failure':'<absent>'}}]");
    rig_start_runner(client);
    const char *name = string_at(timers, "0.name");
    call(client, "timer.trigger", "{'name':'%s'}", name);
    const char *out = test_format("%s/out", rig_home());
    WAIT_UNTIL(stat(out, &(struct stat){0}) == 0);
    ck_assert_str_eq(read_file(out, NULL), test_format("-s|%s failed|a@b|it's $(x)|oh\n", name));
}

TEST(names_come_from_the_commands_and_do_not_move)
{
    struct client *client = rig_serve();
    const char *line = "0 3 * * * cd /srv && nice /usr/local/bin/backup.sh\n";
    const char *name = string_at(move(client, line), "0.name");
    ck_assert_int_eq(strncmp(name, "backup-", strlen("backup-")), 0);
    json_t *more =
        move(client, test_format("0 1 * * * backup.sh\nA=1\n@daily%s%s", line + 9, line));
    ck_assert_str_eq(string_at(more, "2.name"), name);
}

TEST(comments_are_kept_and_may_be_all_there_is)
{
    rig_serve();
    const char *file = convert("# first\n@daily a\n  # last \x1b[0m\xe2\x80\xa8x: y\n");
    expect_text(file, "  # first\n  a-");
    expect_text(file, "# last");
    expect_text(apply(file), "1 added");
    ck_assert_str_eq(apply(convert("# nothing\n")), "No timers\n");
    for (const char *const *nothing = ARGS("", " \n\n"); *nothing; nothing++)
        ck_assert_str_eq(feed(*nothing, 1, "convert", "--group", "cron")->out, "");
}

TEST(a_user_column_is_asked_for_and_says_whose_timers_they_are)
{
    expect_text(feed("0 3 * * * root job\n", 1, "convert")->err, "--user-column");
    expect_text(feed("0 3 * * * root job\n", 0, "convert", "--user-column", "--group", "g")->out,
                "\ngroup: g\nuser: root\n");
    expect_text(feed("0 3 * * * no-such-user /srv/job.sh\n", 1, "convert")->err, "--user-column");
    expect_text(feed("0 3 * * * no-such-user cd /srv\n", 1, "convert")->err, "--user-column");
    feed("0 3 * * * no-such-user /srv/job.sh\n", 0, "convert", "--no-user-column");
    convert("0 3 * * * ruby /srv/job.rb\n0 3 * * * cd /srv\n");
    const char *two = "0 3 * * * root one\n0 3 * * * no-such-user two\n";
    expect_text(feed(two, 1, "convert", "--user-column")->err, "--for");
    const struct process *chosen =
        feed(two, 0, "convert", "--user-column", "--for", "no-such-user");
    expect_text(chosen->err, "warning: this machine has no user 'no-such-user'");
    ck_assert_uint_eq(count_of(chosen->out, "shell: "), 1);
    expect_text(chosen->out, "shell: two\n");
    expect_text(feed(two, 1, "convert", "--user-column", "--for", "x")->err, "no job for x");
}

TEST(a_bad_line_is_named_and_nothing_is_printed)
{
    static const char *const cases[][2] = {
        {"61 * * * * a", "minute"},    {"0 3 * * *", "no command"},
        {"0 3 * a", "month"},          {"* * * * * * a", "five fields"},
        {"@often a", "@hourly"},       {"H * * * * a", "jitter"},
        {"A=\"open", "quote"},         {"@daily caf\xe9", "UTF-8"},
        {"0 0 30 2 * a", "never run"}, {"@daily -q a", "-n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct process *process =
            feed(test_format("@daily good\n\n%s\n", cases[i][0]), 1, "convert");
        expect_text(process->err, "line 3: ");
        expect_text(process->err, cases[i][1]);
        ck_assert_str_eq(process->out, "");
    }
}

/* Appends random text to `plain`, and the same with cron's escapes to `escaped`. */
static void add_random(uint64_t *state, struct buffer *plain, struct buffer *escaped)
{
    static const char *const pieces[] = {
        " ",
        "\t",
        "#",
        " #",
        ":",
        ": ",
        "- ",
        "'",
        "\"",
        "\\",
        "%",
        "&",
        "!",
        "|",
        ">",
        "[",
        "]",
        "{",
        "}",
        ",",
        "?",
        "@",
        "`",
        "$x",
        "~",
        "<<",
        "*a",
        "=",
        "---",
        "no",
        "1",
        "é",
        "😀",
        "\x01",
        "\x1b",
        "\x7f",
        "\r.",
        "...",
        "\xc2\x85",
        "\xc2\xa0",
        "\xe2\x80\xa8",
        "\xef\xbb\xbf",
        "\xef\xbf\xbf",
        "null",
    };
    for (uint64_t count = 1 + test_random(state, test_random(state, 8) ? 6 : 200); count-- > 0;) {
        const char *piece = pieces[test_random(state, COUNT_OF(pieces))];
        if (plain->length == 0 && strchr(" \t*=-[", piece[0]))
            piece = "x";
        buffer_add(plain, text_of(piece));
        buffer_printf(escaped, "%s%s", strchr("\\%", piece[0]) ? "\\" : "", piece);
    }
}

TEST(any_text_survives_the_yaml)
{
    enum {
        JOBS = 400
    };
    option = "--no-user-column";
    uint64_t state = test_seed(1);
    struct buffer crontab = {0};
    const char *commands[JOBS];
    for (size_t i = 0; i < JOBS; i++) {
        struct buffer command = {0};
        buffer_printf(&crontab, "%s\n@daily ", i % 2 ? "SHELL=/bin/sh" : "SHELL=/bin/other");
        add_random(&state, &command, &crontab);
        commands[i] = test_keep((void *)buffer_string(&command));
        buffer_printf(&crontab, "\n# %s\n", commands[i]);
    }
    json_t *timers = move(rig_serve(), test_keep((void *)buffer_string(&crontab)));
    ck_assert_uint_eq(json_array_size(timers), JOBS);
    for (size_t i = 0; i < JOBS; i++)
        ck_assert_str_eq(string_at(json_array_get(timers, i), "payload.argv.2"), commands[i]);
}
