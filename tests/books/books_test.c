/* The books, end to end: whatever was due has run, or the daemon says why not.
 *
 * Real commands write their starts and ends to one file, through a real daemon, two runners and two
 * `work`s. Meanwhile each of those is killed, frozen, stopped or upgraded, and the timers are
 * paused, edited and aborted. Each timer has a fixed number of occurrences. Once all have ended,
 * the file must agree with timer.runs.
 *
 * The seed fixes the faults, though not what each one interrupts. $TIMERD_BOOKS_FAULTS asks for
 * more, which come in rounds, so that a history can hold all of a round's runs. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/books/audit.h"
#include "tests/integration/client/helpers.h"

enum {
    FAULTS_IN_A_ROUND = 40,
    MEAN_GAP_MS = 200,
    PERIOD_MS = 400,
    OCCURRENCES = FAULTS_IN_A_ROUND * MEAN_GAP_MS / PERIOD_MS,
    LEASE_MS = 2000,
    WORKER_COUNT = 4, /* the first half are runners */
};

/* The kernel drops a lock when the last process that has it is gone, however it ended. `hold FD SET
 * N` takes one of N locks, so it fails only if more than N commands are alive. */
static const char script[] =
    "note() { echo \"$1 $TIMERD_NAME $TIMERD_SEQ $TIMERD_ATTEMPT\" >>book; }\n"
    "hold() {\n"
    "    for slot in $(seq $3); do eval \"exec $1>>$2.$slot\"; flock -n $1 && return; done\n"
    "    note overlap\n"
    "}\n"
    "cd \"${0%/*}\" || exit\n"
    "note start\n"
    "hold 4 $TIMERD_NAME-$TIMERD_SEQ 1\n"
    "case $TIMERD_NAME in\n"
    "    overlapping) hold 5 overlapping 2 ;;\n"
    "    locked*) hold 5 lock 1 ;;\n"
    "    limited*) hold 5 $TIMERD_NAME 1; hold 6 queue 2 ;;\n"
    "    *) hold 5 $TIMERD_NAME 1 ;;\n"
    "esac\n"
    "[ $((TIMERD_SEQ % 7)) != 0 ] || trap '' TERM\n"
    "[ $TIMERD_NAME != overlapping ] || sleep 0.4\n"
    "sleep 0.$((TIMERD_SEQ % 3))5\n"
    "[ $(((TIMERD_SEQ + TIMERD_ATTEMPT) % 5)) != 0 ] || exit 1\n"
    "note end\n";

static const struct plan {
    const char *name;
    int attempts;
    const char *params;
    const char *keys; /* more of its payload; NULL if it is for `work` */
} plans[] = {
    {"all", 2, "'missed':'all'", ""},
    {"coalesced", 1, "'missed':'coalesce'", ""},
    {"punctual", 2, "'missed':'skip','grace':0.3", ""},
    {"jittered", 3, "'jitter':0.3,'clock':'realtime','missed':'all'", ""},
    {"conditional", 2, "'clock':'realtime'", ",'only_if':'exit $((TIMERD_SEQ % 2))'"},
    {"overlapping", 2, "'overlap':2,'missed':'all'", ""},
    {"locked1", 2, "'key':'lock'", ""},
    {"locked2", 1, "'key':'lock'", ""},
    {"limited1", 2, "'priority':1", NULL},
    {"limited2", 2, "'priority':1", NULL},
    {"limited3", 1, "'priority':1", NULL},
    {"limited4", 3, "'priority':1", NULL},
    {"follower", 2, "'follows':'all'", ""}, /* the last, since it has no period to edit */
};

/* A process that faults befall. While it is frozen or dead, `back_at` says when that ends. */
struct victim {
    struct process *process;
    bool is_frozen;
    nanos back_at;
};

static uint64_t dice;
static const char *script_path;
static struct daemon *daemon_under_test;
static struct client *client;
static struct victim victims[WORKER_COUNT + 1]; /* the daemon is the last */
static struct victim *const host = &victims[WORKER_COUNT];

static uint64_t roll(uint64_t bound)
{
    return test_random(&dice, bound);
}

/* Until then it has the test's signal handlers, which would end the test. */
static bool has_executed(struct process *process)
{
    struct stat running;
    struct stat own;
    return stat(test_format("/proc/%d/exe", process->pid), &running) != 0 ||
           (stat("/proc/self/exe", &own) == 0 && running.st_ino != own.st_ino);
}

static void revive(struct victim *victim)
{
    if (victim->is_frozen) {
        process_signal(victim->process, SIGCONT);
    } else if (victim == host && !victim->process) {
        daemon_launch(daemon_under_test);
        victim->process = daemon_under_test->process;
        client_close(client);
        client = client_connect(daemon_under_test);
    } else if (victim != host && (!victim->process || process_ended(victim->process))) {
        /* One that finds no daemon exits, and is started again here. */
        victim->process = victim < victims + WORKER_COUNT / 2
                              ? ctl_start("runner", "--jobs", "6", "--stop-grace", "100ms")
                              : ctl_start("work", "q", "--jobs", "2", "--", "sh", script_path);
        WAIT_UNTIL(has_executed(victim->process));
    }
    victim->is_frozen = false;
    victim->back_at = 0;
}

static void revive_those_due(nanos now)
{
    for (size_t i = COUNT_OF(victims); i-- > 0;)
        if (victims[i].back_at <= now && (&victims[i] == host || host->process))
            revive(&victims[i]);
}

static void strike(struct victim *victim, uint64_t way, uint64_t length)
{
    revive(host);
    revive(victim);
    /* One absence in eight outlasts a lease. */
    victim->back_at =
        monotonic_now() + (length == 0 ? LEASE_MS + 300 : (nanos)length * 60) * MILLISECOND;
    if (way == 0) {
        process_signal(victim->process, SIGSTOP);
        victim->is_frozen = true;
    } else if (victim == host) {
        (way == 1 ? daemon_stop : daemon_kill)(daemon_under_test);
        victim->process = NULL;
    } else if (way == 3 && victim < victims + WORKER_COUNT / 2) {
        process_signal(victim->process, SIGURG);
    } else {
        process_signal(victim->process, way == 1 ? SIGTERM : SIGKILL);
        victim->process = NULL;
    }
}

/* Any of these may be refused, as when the timer has ended. */
static void meddle(const struct plan *plan, uint64_t way, uint64_t amount)
{
    revive(host);
    if (way == 0)
        try_call(client, "timer.pause", "{'name':'%s'}", plan->name);
    else if (way == 1)
        try_call(client, "timer.abort", "{'name':'%s'}", plan->name);
    else if (way == 2 && plan + 1 < plans + COUNT_OF(plans))
        try_call(client, "timer.edit", "{'name':'%s','every':'%dms'}", plan->name,
                 PERIOD_MS - 20 * (int)amount);
    else
        try_call(client, "timer.edit", "{'name':'%s','backoff':'%dms'}", plan->name,
                 10 * (int)amount);
}

static void cause_fault(void)
{
    const uint64_t target = roll(8);
    const uint64_t way = roll(4);
    const uint64_t amount = roll(8);
    const struct plan *plan = &plans[roll(COUNT_OF(plans))];
    const bool resumes = roll(3) == 0;
    if (resumes && host->back_at == 0)
        call(client, "timer.resume", "{'match':'*'}");
    if (target < WORKER_COUNT + 2)
        strike(target < WORKER_COUNT ? &victims[target] : host, way, amount);
    else
        meddle(plan, way, amount);
}

static void set_timers(void)
{
    call(client, "queue.set", "{'queue':'q','concurrency':2}");
    /* The follower comes first, so that it misses nothing. */
    for (size_t i = COUNT_OF(plans); i-- > 0;) {
        const struct plan *plan = &plans[i];
        call(client, "timer.set",
             "{'name':'%s','attempts':%d,'backoff':0.05,'lease':'%dms','history':1000,'retain':"
             "3600,%s%s%s}",
             plan->name, plan->attempts, LEASE_MS, plan->params,
             i + 1 < COUNT_OF(plans)
                 ? test_format(",'every':'%dms','times':%d", PERIOD_MS, OCCURRENCES)
                 : "",
             plan->keys ? test_format(",'queue':'run','payload':{'exec':['sh','%s']%s}",
                                      script_path, plan->keys)
                        : ",'queue':'q'");
    }
}

static bool has_ended(const struct plan *plan)
{
    revive_those_due(NEVER);
    const char *state = string_at(get_timer(client, plan->name), "state");
    return strcmp(state, "done") == 0 || strcmp(state, "failed") == 0;
}

static int count_rounds(void)
{
    const char *faults = getenv("TIMERD_BOOKS_FAULTS");
    return faults ? (int)((strtol(faults, NULL, 10) + FAULTS_IN_A_ROUND - 1) / FAULTS_IN_A_ROUND)
                  : 1;
}

TEST_EACH(the_books_balance_through_faults, count_rounds())
{
    require_program("flock");
    dice = test_seed(1) + (uint64_t)_i * 1000003;
    const char *folder = test_folder();
    script_path = test_format("%s/command", folder);
    write_file(script_path, script);
    client = serve(&daemon_under_test);
    host->process = daemon_under_test->process;
    revive_those_due(NEVER);
    set_timers();

    for (int fault = 0; fault < FAULTS_IN_A_ROUND; fault++) {
        const nanos at = monotonic_now() + (nanos)roll(2 * (uint64_t)MEAN_GAP_MS) * MILLISECOND;
        for (; monotonic_now() < at; poll(NULL, 0, 10))
            revive_those_due(monotonic_now());
        cause_fault();
    }
    revive_those_due(NEVER);
    call(client, "timer.resume", "{'match':'*'}");
    for (size_t i = 0; i < COUNT_OF(plans); i++)
        WAIT_UNTIL(has_ended(&plans[i]));

    const char *book = read_file(test_format("%s/book", folder), NULL);
    struct audit_totals totals = {0};
    for (const struct plan *plan = plans; plan < plans + COUNT_OF(plans); plan++) {
        const json_t *history =
            call(client, "timer.runs", "{'name':'%s','limit':1000}", plan->name);
        const char *problem =
            audit_timer(plan->name, OCCURRENCES, plan->attempts, book, history, &totals);
        if (problem) {
            printf("%s\n%s\n", book, json_show(history));
            fflush(stdout);
            test_fail("%s: %s", plan->name, problem);
        }
    }
    ck_assert_int_gt(totals.succeeded, 0);
    printf("%d faults, %lld starts, %lld runs lost; occurrences: %lld succeeded, %lld given up, "
           "%lld skipped\n",
           FAULTS_IN_A_ROUND, totals.starts, totals.lost, totals.succeeded, totals.given_up,
           totals.skipped);
    fflush(stdout);
}

TEST(the_audit_lets_a_run_stand_for_both_sides_of_a_skip)
{
    const json_t *history =
        json_parse(TEXT("{\"runs\":[{\"seq\":3,\"count\":2,\"attempt\":1,\"ok\":true}],"
                        "\"skips\":[{\"seq\":2,\"count\":1}]}"));
    ck_assert_pstr_eq(
        audit_timer("a", 3, 1, "start a 3 1\nend a 3 1\n", history, &(struct audit_totals){0}),
        NULL);
}

TEST(the_audit_finds_each_kind_of_wrong_entry)
{
    static const char sound[] = "start a 1 1\nend a 1 1\n";
    static const char run[] = "{\"seq\":1,\"count\":1,\"attempt\":1,\"ok\":true}";
    static const char skip[] = "{\"seq\":2,\"count\":1}";
    static const char *const cases[][4] = {
        {sound, run, skip, NULL},
        {sound, run, "", "2 is accounted for 0 times"},
        {sound, run, "{\"seq\":2,\"count\":2}", "1 is accounted for 2 times"},
        {"start a 1 1\n", run, skip, "1 succeeded, but its command never ended"},
        {"start a 1 1\nend a 1 1\nstart a 2 1\n", run, skip, "2 started with no run"},
        {"start a 1 1\nstart a 1 1\n", run, skip, "attempt 1 at 1 started twice"},
        {"start a 1 2\n", run, skip, "there should be no attempt 2 at 1"},
        {"overlap a 1 1\n", run, skip, "1 ran beside a command that it must not"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *history = json_parse(
            text_of(test_format("{\"runs\":[%s],\"skips\":[%s]}", cases[i][1], cases[i][2])));
        ck_assert_pstr_eq(audit_timer("a", 2, 1, cases[i][0], history, &(struct audit_totals){0}),
                          cases[i][3]);
    }
}
