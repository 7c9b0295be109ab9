/* Some timers fire all the time, and each attempt is their last, so every failure has a report.
 * Each answer has a higher number as its result. */
#include "tests/integration/store/crash_runs.h"

#include <stdio.h>

enum {
    TIMERS = 6,
    HISTORY = 5,
};

static struct {
    uint64_t *random;
    struct client *worker;
    json_t *unanswered;                   /* [timer, result] by request id */
    long long confirmed[TIMERS][HISTORY]; /* the latest results, newest first; 0 for none */
    long long results;
    size_t runs_confirmed;
    size_t reports_found;
} world;

static void answer(const json_t *assigned)
{
    static const char *const methods[] = {"job.ack", "job.retry", "job.fail"};
    const char *method = methods[test_random(world.random, COUNT_OF(methods))];
    send_request(world.worker, method, "{'job':'%s','result':%lld}", string_at(assigned, "job"),
                 ++world.results);
    /* Its reply does not wait for the disk, and so promises nothing. */
    if (strcmp(method, "job.retry") == 0)
        return;
    json_object_set_new(world.unanswered, test_format("%lld", world.worker->last_id),
                        json_pack("[II]", integer_at(assigned, "payload"), world.results));
}

static void note_reply(const json_t *reply)
{
    const json_t *sent =
        json_object_get(world.unanswered, test_format("%lld", integer_at(reply, "id")));
    if (!sent || integer_at(reply, "result.count") == 0)
        return;
    long long *confirmed = world.confirmed[integer_at(sent, "0")];
    memmove(confirmed + 1, confirmed, (HISTORY - 1) * sizeof *confirmed);
    confirmed[0] = integer_at(sent, "1");
    world.runs_confirmed++;
}

void crash_runs_work(void)
{
    send_request(world.worker, "daemon.info", "{}");
    const long long last = world.worker->last_id;
    for (const json_t *message; (message = next_message(world.worker));) {
        const char *method = json_string_value(json_object_get(message, "method"));
        if (method && strcmp(method, "job.assigned") == 0)
            answer(json_at(message, "params"));
        else if (!method && integer_at(message, "id") == last)
            return;
        else if (!method)
            note_reply(message);
    }
}

void crash_runs_hang_up(void)
{
    crash_runs_work();
    client_close(world.worker);
    json_object_clear(world.unanswered);
}

/* 0 for a lease that ran out. */
static long long result_of(const json_t *run)
{
    return json_integer_value(json_object_get(run, "result"));
}

/* Only runs that were not confirmed may come between those that were, or push them out. */
static void check_runs(const long long confirmed[HISTORY], const json_t *runs)
{
    size_t found = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const long long result = result_of(json_array_get(runs, i));
        ck_assert_msg(result == 0 || result >= confirmed[found], "the run %lld is lost: %s",
                      confirmed[found], json_show(runs));
        found += result > 0 && result == confirmed[found];
    }
    ck_assert_msg(json_array_size(runs) == HISTORY || confirmed[found] == 0,
                  "the run %lld is lost: %s", confirmed[found], json_show(runs));
}

static const json_t *report_on(const json_t *reports, const char *name)
{
    for (size_t i = 0; i < json_array_size(reports); i++)
        if (strcmp(string_at(json_array_get(reports, i), "payload.name"), name) == 0)
            return json_at(json_array_get(reports, i), "payload");
    return NULL;
}

/* `report` is NULL if there is none. */
static void check_report(const json_t *report, const json_t *runs)
{
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        if (json_is_true(json_at(run, "ok")))
            continue;
        ck_assert_msg(report && json_equal(json_at(report, "run.ended"), json_at(run, "ended")),
                      "the latest failure in %s lacks its report", json_show(runs));
        world.reports_found++;
        return;
    }
    ck_assert_msg(!report || (json_array_size(runs) == HISTORY &&
                              number_at(report, "run.ended") < number_at(runs, "0.ended")),
                  "the report %s lacks its failure", json_show(report));
}

static void check_failures(const json_t *timer, const json_t *runs)
{
    size_t failed = 0;
    while (json_is_false(json_object_get(json_array_get(runs, failed), "ok")))
        failed++;
    const size_t counted = (size_t)json_integer_value(json_object_get(timer, "failures"));
    ck_assert_uint_eq(counted < HISTORY ? counted : HISTORY, failed);
}

static void set_timer(int timer, const char *if_exists)
{
    call(world.worker, "timer.set",
         "{'name':'runs/%d','every':0.001,'payload':%d,'queue':'runs','attempts':1,'lease':0.05,"
         "'history':%d,'failure_queue':'reports','if_exists':'%s'}",
         timer, timer, HISTORY, if_exists);
}

static json_t *runs_of(const char *name)
{
    return json_at(call(world.worker, "timer.runs", "{'name':'%s'}", name), "runs");
}

static void check_timer(int index)
{
    const char *name = test_format("runs/%d", index);
    const json_t *runs;
    const json_t *timer;
    const json_t *reports;
    /* A lease from before the kill can run out between these calls. */
    do {
        runs = runs_of(name);
        timer = call(world.worker, "timer.get", "{'name':'%s'}", name);
        reports = call(world.worker, "timer.list", "{'queue':'reports','soonest':true}");
    } while (!json_equal(runs, runs_of(name)));
    check_runs(world.confirmed[index], runs);
    check_report(report_on(json_at(reports, "timers"), name), runs);
    check_failures(timer, runs);
}

void crash_runs_check(const struct daemon *daemon, uint64_t *random)
{
    const bool is_first = !world.random;
    world.random = random;
    world.worker = client_connect(daemon);
    if (is_first)
        world.unanswered = json_object();
    for (int timer = 0; timer < TIMERS; timer++) {
        if (is_first)
            set_timer(timer, "error");
        check_timer(timer);
    }
    /* Runs outlast a replace, under a new id. */
    set_timer((int)test_random(random, TIMERS), "replace");
    send_request(world.worker, "job.take", "{'queue':'runs','prefetch':%d}", TIMERS);
    /* Or a round could be shorter than the leases from the last, and have no run at all. */
    const long long before = world.results;
    WAIT_UNTIL((crash_runs_work(), world.results > before));
}

void crash_runs_sum_up(void)
{
    ck_assert_uint_gt(world.reports_found, 0);
    printf("# %zu runs confirmed; %zu saved failures checked, each with its report\n",
           world.runs_confirmed, world.reports_found);
}
