#include "tests/bench/report.h"

#include <stdio.h>

#include "tests/bench/machine.h"
#include "tests/bench/systems/system.h"

static void print_rate(FILE *out, double rate)
{
    const long whole = (long)(rate + 0.5);
    if (whole >= 1000000)
        fprintf(out, "%ld,%03ld,000/s", whole / 1000000, whole / 1000 % 1000);
    else if (whole >= 1000)
        fprintf(out, "%ld,%03ld/s", whole / 1000, whole % 1000);
    else
        fprintf(out, "%ld/s", whole);
}

static void print_time(FILE *out, double time)
{
    if (time >= 0.9995)
        fprintf(out, "%.3g s", time);
    else if (time >= 0.9995e-3)
        fprintf(out, "%.3g ms", time * 1e3);
    else if (time >= 0.9995e-6)
        fprintf(out, "%.3g µs", time * 1e6);
    else
        fprintf(out, "%.0f ns", time * 1e9);
}

static void print_figure(FILE *out, enum figure figure, double value)
{
    switch (figure) {
    case FIGURE_RATE:
        print_rate(out, value);
        break;
    case FIGURE_BYTES_EACH:
        fprintf(out, "%.0f B", value);
        break;
    case FIGURE_BYTES_A_DAY:
        fprintf(out, "%.0f MB", value / 1e6);
        break;
    case FIGURE_SERVER_LOAD:
    case FIGURE_CLIENT_LOAD:
        fprintf(out, "%.1f%%", value * 100);
        break;
    case FIGURE_WAKE_UPS:
        fprintf(out, "%.0f", value);
        break;
    default:
        print_time(out, value);
    }
}

static bool usable(const struct record *record)
{
    return record->count > 0 && !record->failed;
}

static bool cut_short(const struct record *record)
{
    for (size_t i = 0; i < record->count; i++)
        if (record->rounds[i].cut_short)
            return true;
    return false;
}

static double median(const struct record *record, enum figure figure)
{
    double values[MOST_ROUNDS];
    for (size_t i = 0; i < record->count; i++)
        values[i] = record->rounds[i].of[figure];
    return quantile(values, record->count, 0.5);
}

static void print_median(const struct record *record, enum figure figure)
{
    if (!usable(record)) {
        fputs(record->failed ? "**failed**" : "not run", stdout);
        return;
    }
    if (cut_short(record))
        fputs("at least ", stdout);
    print_figure(stdout, figure, median(record, figure));
}

struct spread {
    double least;
    double most;
};

/* Of the ratios within each round. Where the other ran fewer rounds, its last stands in. */
static struct spread spread_of(const struct record *subject, const struct record *other,
                               enum figure figure)
{
    double ratios[MOST_ROUNDS];
    for (size_t i = 0; i < subject->count; i++)
        ratios[i] = subject->rounds[i].of[figure] /
                    other->rounds[i < other->count ? i : other->count - 1].of[figure];
    return (struct spread){quantile(ratios, subject->count, 0),
                           quantile(ratios, subject->count, 1)};
}

static void print_row(const struct work *work, const struct row *row, const struct record *records)
{
    const struct record *subject = &records[row->subject], *other = &records[row->other];
    printf("| `%s` | %s | ", work->name, row->label);
    print_median(subject, row->figure);
    printf(" | %s | ", work->trials[row->other].label);
    print_median(other, row->figure);
    printf(" | ");

    const bool compared =
        usable(subject) && usable(other) && !cut_short(other) && median(other, row->figure) > 0;
    const double ratio = compared ? median(subject, row->figure) / median(other, row->figure) : 0;
    if (compared)
        printf(ratio < 0.01 ? "%.5f×" : "%.2f×", ratio);
    const struct spread spread =
        compared ? spread_of(subject, other, row->figure) : (struct spread){0};
    if (compared && spread.most - spread.least >= 0.01)
        printf(" (%.2f to %.2f)", spread.least, spread.most);
    printf(" |\n");
}

/* Summed over every round, since a median would hide a rare one. */
static void print_early(const struct work *work, const struct record *records)
{
    struct figures ours = {0}, theirs = {0};
    for (size_t place = 0; work->trials[place].label; place++) {
        struct figures *sum = work->trials[place].system == &timerd ? &ours : &theirs;
        for (size_t i = 0; i < records[place].count; i++) {
            sum->timed += records[place].rounds[i].timed;
            sum->early += records[place].rounds[i].early;
        }
    }
    if (ours.timed > 0)
        printf("| `%s` | early firings | %zu of %zu | the others | %zu of %zu | |\n", work->name,
               ours.early, ours.timed, theirs.early, theirs.timed);
}

void report_heading(void)
{
    machine_describe();
    if (settings.quick)
        printf("- **A quick run: sizes and times are cut down.**\n");
    if (settings.rounds)
        printf("- Rounds: %d\n", settings.rounds);
    fflush(stdout);
}

void report_columns(void)
{
    printf("\n| Work | Figure | timerd | Beside | Its figure | Ratio (rounds) |\n"
           "|---|---|--:|---|--:|--:|\n");
}

void report_progress(const struct work *work, unsigned place, const struct record *record)
{
    fprintf(stderr, "  %s, %s:", work->name, work->trials[place].label);
    bool shown[FIGURE_COUNT] = {false};
    for (const struct row *row = work->rows; row->label && !record->failed; row++) {
        if (shown[row->figure] || (place != row->subject && place != row->other))
            continue;
        shown[row->figure] = true;
        fputs("  ", stderr);
        print_figure(stderr, row->figure, record->rounds[record->count - 1].of[row->figure]);
    }
    fputs(record->failed ? " failed\n" : "\n", stderr);
}

void report_work(const struct work *work, const struct record *records)
{
    for (const struct row *row = work->rows; row->label; row++)
        print_row(work, row, records);
    print_early(work, records);
    fflush(stdout);
}
