/* Works on timers that fire. */
#include "proto/emit.h"
#include "proto/protocol.h"
#include "tests/bench/script.h"
#include "tests/bench/server.h"
#include "tests/bench/works/measure.h"

/* Time in which to prepare and set a burst's timers. */
#define BURST_LEAD (2500 * MILLISECOND)

#define KEYS_STRETCHES 25
#define KEYS_ROUNDS 20

void measure_burst(const struct trial *trial, struct figures *figures)
{
    struct link *setter = server_start(trial);
    struct link *listener = server_connect();
    trial->system->listen(listener);
    struct tally tally = tally_of(FIRST_HEARD, trial->count);

    const nanos due = (clock_read(CLOCK_REALTIME) + BURST_LEAD) / MILLISECOND * MILLISECOND;
    const struct script script =
        script_of(trial, trial->count, (struct order){.number = FIRST_HEARD, .at = due});
    script_play(&script, setter);
    if (clock_read(CLOCK_REALTIME) >= due)
        fail("the timers came due before all were set; is the machine busy?");

    const nanos cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    while (tally.marked < tally.count) {
        link_read(listener);
        const bool early = clock_read(CLOCK_REALTIME) < due;
        uint64_t number;
        for (struct text line; link_next(listener, &line);) {
            if (trial->system->read_firing(listener, line, &number)) {
                tally_mark(&tally, number);
                figures->early += early;
            }
        }
    }
    const double time = seconds(clock_read(CLOCK_REALTIME) - due);
    figures->of[FIGURE_CLIENT_LOAD] = seconds(clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu) / time;
    figures->of[FIGURE_RATE] = (double)trial->count / time;
    figures->timed = trial->count;
    expect_held(trial, setter, 0);
}

/* Gives the connection that set them. */
static struct link *start_with_ready_jobs(const struct trial *trial)
{
    struct link *setter = server_start(trial);
    const struct script script = script_of(trial, trial->count, (struct order){0});
    script_play(&script, setter);
    while (trial->system->count_ready(setter) < trial->count)
        sleep_for(10 * MILLISECOND);
    return setter;
}

static void take_and_ack(const struct trial *trial, size_t jobs, struct figures *figures)
{
    const struct system *system = trial->system;
    struct link *worker = server_connect();
    struct tally tally = tally_of(0, trial->count);
    const nanos start = now(), cpu = server_cpu();
    system->take(worker, jobs);
    for (size_t acked = 0; acked < jobs;) {
        link_flush(worker);
        link_read(worker);
        uint64_t number;
        for (struct text line; link_next(worker, &line);) {
            const enum work_news news = system->read_work(worker, line, &number);
            if (news == NEWS_TAKEN)
                tally_mark(&tally, number);
            acked += news == NEWS_ACKED;
        }
    }
    figures->of[FIGURE_RATE] = (double)jobs / seconds(now() - start);
    figures->of[FIGURE_CPU_EACH] = seconds(server_cpu() - cpu) / (double)jobs;
}

void measure_jobs(const struct trial *trial, struct figures *figures)
{
    struct link *setter = start_with_ready_jobs(trial);
    take_and_ack(trial, trial->count, figures);
    expect_held(trial, setter, 0);
}

/* Has other workers take that many jobs and keep them. Keys take turns, so each has another key. */
static void occupy(size_t jobs)
{
    while (jobs > 0) {
        const size_t share = jobs < LIMIT_PREFETCH ? jobs : LIMIT_PREFETCH;
        struct link *holder = server_connect();
        timerd_write(holder, "job.take", "\"queue\":\"bench\",\"prefetch\":%zu", share);
        timerd_result(holder);
        for (size_t i = 0; i < share; i++)
            AFTER(link_await(holder), "\"job.assigned\"");
        jobs -= share;
    }
}

/* Acknowledges all that it holds in one write, so the server's system calls are the same in every
 * round, and do not depend on how the two processes are scheduled. */
static void work_round(struct link *worker, size_t jobs, struct tally *tally)
{
    uint64_t number;
    link_flush(worker);
    for (size_t taken = 0; taken < jobs;) {
        link_read(worker);
        for (struct text line; link_next(worker, &line);) {
            if (timerd.read_work(worker, line, &number) == NEWS_TAKEN) {
                tally_mark(tally, number);
                taken++;
            }
        }
    }
}

void measure_keys(const struct trial *trial, struct figures *figures)
{
    struct link *setter = start_with_ready_jobs(trial);
    timerd_write(setter, "queue.set", "\"queue\":\"bench\",\"key_concurrency\":1");
    timerd_result(setter);
    const size_t keys = trial->count / (trial->jobs_per_key > 0 ? trial->jobs_per_key : 10);
    occupy(keys / 10 * 9);

    /* Half of the jobs that the free keys have. The median leaves out the host's interruptions. */
    const size_t held = trial->count / 20 / KEYS_STRETCHES / KEYS_ROUNDS;
    struct link *worker = server_connect();
    struct tally tally = tally_of(0, trial->count);
    double cpu[KEYS_STRETCHES];
    timerd_write(worker, "job.take", "\"queue\":\"bench\",\"prefetch\":%zu", held);
    for (size_t i = 0; i < KEYS_STRETCHES; i++) {
        const nanos before = server_cpu();
        for (size_t round = 0; round < KEYS_ROUNDS; round++)
            work_round(worker, held, &tally);
        cpu[i] = seconds(server_cpu() - before) / (double)(held * KEYS_ROUNDS);
    }
    figures->of[FIGURE_CPU_EACH] = quantile(cpu, KEYS_STRETCHES, 0.5);
}

void measure_clearing(const struct trial *trial, struct figures *figures)
{
    static const char *const methods[] = {"timer.pause", "timer.resume", "timer.cancel"};
    struct link *link = start_with_ready_jobs(trial);
    const nanos cpu = server_cpu();
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        timerd_write(link, methods[i], "\"match\":\"*\"");
        if (NUMBER_AFTER(timerd_result(link), "\"count\":") != trial->count)
            fail("%s did not count every timer", methods[i]);
    }
    figures->of[FIGURE_CPU_EACH] = seconds(server_cpu() - cpu) / (double)trial->count;
}

void measure_written(const struct trial *trial, struct figures *figures)
{
    struct link *link = server_start(trial);
    timerd.listen(link);
    EMIT(&link->output,
         "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"timer.set\",\"params\":{\"name\":\"");
    name_write(&link->output, FIRST_HEARD, false);
    EMIT(&link->output, "\",\"every\":1");
    if (trial->count > 0)
        buffer_printf(&link->output, ",\"payload\":\"%0*d\"", (int)trial->count, 0);
    EMIT(&link->output, "}}\n");
    timerd_result(link);

    /* The first commits also make the store's files grow. */
    const int settling = 3, watched = settings.quick ? 2 : 30;
    double before = 0;
    for (int firing = 1; firing <= settling + watched; firing++) {
        timerd_firing(link_await(link));
        if (firing == settling)
            before = server_written_bytes();
    }
    figures->of[FIGURE_BYTES_A_DAY] = (server_written_bytes() - before) / watched * seconds(DAY);
}
