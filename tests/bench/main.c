/* Gives timerd and its peers the same work, taking turns. docs/performance.md has the method. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/report.h"
#include "tests/bench/systems/system.h"

#define USUAL_ROUNDS 5
#define USUAL_SPIN "200us"
#define EXIT_USAGE 2

static void print_usage(FILE *out)
{
    fprintf(out,
            "Usage: timerd-bench TIMERD_PATH [OPTION]... [WORK]...\n\n"
            "  --rounds N       run each trial N times (%d; once for works marked *)\n"
            "  --quick          small sizes and one round, to see that it all works\n"
            "  --alone          leave out the peers, as for profiling\n"
            "  --spin DURATION  timerd's --spin in the work `spin` (" USUAL_SPIN ")\n\n"
            "State goes under $TMPDIR, or else /var/tmp. The works, all by default:\n\n",
            USUAL_ROUNDS);
    for (const struct work *work = works; work->name; work++)
        fprintf(out, "  %-9s %c %s\n", work->name, work->once ? '*' : ' ', work->summary);
}

static _Noreturn void refuse(const char *problem, const char *given)
{
    fprintf(stderr, "timerd-bench: %s%s\n\n", problem, given);
    print_usage(stderr);
    exit(EXIT_USAGE);
}

static int parse_rounds(const char *text)
{
    char *end;
    const long rounds = strtol(text, &end, 10);
    if (*end || rounds < 1 || rounds > MOST_ROUNDS)
        refuse("--rounds takes a number from 1 to 99, not ", text);
    return (int)rounds;
}

static void parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"rounds", required_argument, NULL, 'r'}, {"quick", no_argument, NULL, 'q'},
        {"alone", no_argument, NULL, 'a'},        {"spin", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    const char *parent = getenv("TMPDIR");
    /* Not /tmp, which is often in memory, where a sync costs nothing. */
    settings.parent = parent && *parent ? parent : "/var/tmp";
    settings.spin = USUAL_SPIN;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'r':
            settings.rounds = parse_rounds(optarg);
            break;
        case 'q':
            settings.quick = true;
            break;
        case 'a':
            settings.alone = true;
            break;
        case 's':
            settings.spin = optarg;
            break;
        case 'h':
            print_usage(stdout);
            exit(EXIT_SUCCESS);
        default:
            refuse("wrong usage", "");
        }
    }
    if (optind == argc)
        refuse("give the path of timerd", "");
    settings.timerd_path = argv[optind++];
    if (access(settings.timerd_path, X_OK) != 0)
        refuse("no program to run at ", settings.timerd_path);
}

static size_t find_work(const char *name)
{
    for (size_t i = 0; works[i].name; i++)
        if (strcmp(works[i].name, name) == 0)
            return i;
    refuse("no work is called ", name);
}

/* False if a trial failed. */
static bool run_work(const struct work *work, struct record *records)
{
    unsigned trials = 0;
    while (work->trials[trials].label)
        trials++;
    const int usual = work->once || settings.quick ? 1 : USUAL_ROUNDS;
    const unsigned rounds = (unsigned)(settings.rounds ? settings.rounds : usual);
    bool passed = true;
    for (unsigned round = 0; round < rounds; round++) {
        for (unsigned turn = 0; turn < trials; turn++) {
            /* Each round starts with another trial, so that none always goes first. */
            const unsigned place = (round + turn) % trials;
            const struct trial *trial = &work->trials[place];
            struct record *record = &records[place];
            if (record->failed || (trial->may_lag && round > 0) ||
                (settings.alone && trial->system != &timerd))
                continue;
            if (trial_run(trial, &record->rounds[record->count]))
                record->count++;
            else
                record->failed = true;
            passed = passed && !record->failed;
            report_progress(work, place, record);
        }
    }
    return passed;
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    size_t count = 0;
    while (works[count].name)
        count++;
    struct {
        bool named;
        struct record records[MOST_TRIALS];
    } *runs = allocate(count, sizeof *runs);
    for (int i = optind; i < argc; i++)
        runs[find_work(argv[i])].named = true;
    const bool all = optind == argc;

    trials_prepare();
    report_heading();
    bool passed = true;
    for (size_t i = 0; i < count; i++)
        if (all || runs[i].named)
            passed = run_work(&works[i], runs[i].records) && passed;
    report_columns();
    for (size_t i = 0; i < count; i++)
        if (all || runs[i].named)
            report_work(&works[i], runs[i].records);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
