/* Generated OnCalendar expressions against systemd's own evaluator, in UTC. */
#include "proto/reader.h"
#include "tests/support/calendar.h"
#include "tests/unit/time/common.h"

enum {
    EXPRESSIONS = 400,
    ITERATIONS = 4,
    OPTIONS = 4,
};

/* systemd wants every step to be taken at least once. */
static const char *random_item(uint64_t *random, int low, int high, bool from_end)
{
    const int first = pick(random, low, high - 1);
    const int last = pick(random, first + 1, high);
    switch (pick(random, 0, 4)) {
    case 0:
        return test_format("%d..%d", first, last);
    case 1:
        return test_format("%d..%d/%d", first, last, pick(random, 1, last - first));
    case 2:
        return test_format("%d/%d", from_end ? last : first, pick(random, 1, last - first));
    default:
        return test_format("%02d", pick(random, low, high));
    }
}

static const char *random_field(uint64_t *random, int low, int high)
{
    if (pick(random, 0, 2) == 0)
        return "*";
    const char *item = random_item(random, low, high, false);
    return pick(random, 0, 2) ? item
                              : test_format("%s,%s", item, random_item(random, low, high, false));
}

static const char *random_expression(uint64_t *random)
{
    static const char *const weekdays[] = {"", "", "", "Mon ", "sat,Sunday ", "Tue..Thu,Sun "};
    const char *weekday = weekdays[test_random(random, COUNT_OF(weekdays))];
    const char *year = pick(random, 0, 3) ? "*" : random_field(random, 2020, 2060);
    const char *month = random_field(random, 1, 12);
    const bool from_end = pick(random, 0, 3) == 0;
    const char *day = from_end ? random_item(random, 1, 28, true) : random_field(random, 1, 31);
    const char *hour = random_field(random, 0, 23);
    const char *minute = random_field(random, 0, 59);
    const char *second = pick(random, 0, 2) ? "" : test_format(":%s", random_field(random, 0, 59));
    return test_format("%s%s-%s%c%s %s:%s%s", weekday, year, month, from_end ? '~' : '-', day, hour,
                       minute, second);
}

/* The time on the next "Next elapse: Mon 2027-03-01 00:00:00 UTC" or "Iter. #2: ..." line. */
static nanos next_listed(struct text *report)
{
    while (report->bytes) {
        struct text line = text_trimmed(read_part(report, '\n'));
        if (!read_literal(&line, "Next elapse") && !read_literal(&line, "Iter"))
            continue;
        read_part(&line, ':');
        read_spaces(&line);
        read_word(&line);
        return line.length > 0 ? time_of(test_format("%.*s", TEXT_ARGS(line))) : NEVER;
    }
    return NEVER;
}

/* `argv` has room for the options, and the expressions after them. */
static const char *analyze(const char **argv, nanos base)
{
    argv[0] = "systemd-analyze";
    argv[1] = "calendar";
    argv[2] = test_format("--iterations=%d", ITERATIONS);
    argv[3] = test_format("--base-time=@%lld", (long long)(base / SECOND));
    const struct process *process =
        process_run(argv, &(struct process_options){.env = ARGS("TZ=UTC", "SYSTEMD_COLORS=0")});
    ck_assert_msg(process->status == 0, "%.500s", process->err);
    return process->out;
}

/* systemd 252 can pass over a time of its own when a step carries into the next day or year: for
 * "*:2/38" it goes from 23:40 to 00:40. Asked from just before, it does give 00:02. */
static bool systemd_confirms(const char *expression, nanos time)
{
    const char *argv[OPTIONS + 2] = {[OPTIONS] = expression};
    struct text report = text_of(analyze(argv, time - SECOND));
    return next_listed(&report) == time;
}

TEST(generated_expressions_agree_with_systemd)
{
    require_program("systemd-analyze");
    uint64_t random = test_seed(252);
    const nanos base = time_of("2027-01-01") + pick(&random, 0, 100000000) * SECOND;
    const char *argv[OPTIONS + EXPRESSIONS + 1] = {0};
    for (size_t i = 0; i < EXPRESSIONS; i++)
        argv[OPTIONS + i] = random_expression(&random);

    /* A blank line ends each expression's report. */
    const char *rest = analyze(argv, base);
    for (size_t i = 0; i < EXPRESSIONS; i++) {
        const char *expression = argv[OPTIONS + i];
        const char *end = strstr(rest, "\n\n");
        ck_assert(end || i == EXPRESSIONS - 1);
        struct text report = {rest, end ? (size_t)(end - rest) : strlen(rest)};
        rest += report.length + (end ? 2 : 0);

        struct calendar calendar;
        const bool parsed = calendar_parse_systemd(text_of(expression), &calendar,
                                                   &(struct text){0}, &(struct fault){0});
        nanos time = base;
        for (int n = 0; n < ITERATIONS; n++) {
            const nanos expected = next_listed(&report);
            time = parsed ? calendar_next(&calendar, system_zone("UTC"), time) : NEVER;
            if (time < expected && systemd_confirms(expression, time))
                break;
            if (time != expected)
                test_fail("%s after %s: systemd has %s, not %s", expression, show_time(base),
                          show_time(expected), show_time(time));
        }
    }
}
