/* convert. Its files are applied, and their commands run. */
#include <sys/stat.h>

#include "tests/integration/schedules/rig.h"

static const char *convert(const char *crontab)
{
    return feed(crontab, 0, "convert")->out;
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
    {"0 3 * * * echo $PATH $SHELL > out\n", "/usr/bin:/bin /bin/sh\n"},
    {"SHELL=/bin/bash\n0 3 * * * [[ -n $BASH ]] && echo $SHELL > out\n", "/bin/bash\n"},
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
    expect_json(move(client, "*/90 * * * * a\n5-59/70 */30 * * * a\n0 22-2,5 * * * a\n"
                             "0 0 31-1 * mon a\n0 0 30 2 mon a\n0 0 */40 jan-mar/20 */9 a\n"
                             "@reboot a\nCRON_TZ=Asia/Tokyo\n@weekly a\n"),
                "[{'cron':'0 * * * *','missed':'skip'},{'cron':'5 */24 * * *'},"
                "{'cron':'0 5 * * *'},{'cron':'0 0 * * mon'},{'cron':'0 0 30 2 mon'},"
                "{'cron':'0 0 */31 1 */8'},{'boot':0,'missed':'coalesce'},{'tz':'Asia/Tokyo'}]");
    const struct process *never = feed("0 0 30 2 * a\n", 0, "convert");
    expect_text(never->err, "line 1 is left out");
    expect_text(never->out, "never run it: 0 0 30 2 * a");
    expect_text(convert("*/90 * * * * a"), "# timerd: The crontab has \"*/90 * * * *\"");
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
    ck_assert_str_eq(apply(convert("")), "No timers\n");
}

TEST(a_user_column_is_asked_for_and_says_whose_timers_they_are)
{
    expect_text(feed("0 3 * * * root job\n", 1, "convert")->err, "--user-column");
    expect_text(feed("0 3 * * * root job\n", 0, "convert", "--user-column", "--group", "g")->out,
                "\ngroup: g\nuser: root\n");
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
        {"61 * * * * a", "minute"}, {"0 3 * * *", "no command"},
        {"0 3 * a", "month"},       {"* * * * * * a", "five fields"},
        {"@often a", "@hourly"},    {"H * * * * a", "jitter"},
        {"A=\"open", "quote"},      {"@daily caf\xe9", "UTF-8"},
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
        if (plain->length == 0 && strchr(" \t*=", piece[0]))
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
