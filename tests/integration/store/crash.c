/* Kills the daemon at random moments under a mixed load, and holds what comes back to the replies
 * that clients got. $TIMERD_TEST_KILLS says how many times.
 *
 * Each author changes its own timers, so after a kill they must be just as they were after one of
 * its requests, and no earlier one than the last that was answered. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/integration/store/crash_chains.h"
#include "tests/integration/store/crash_runs.h"

enum {
    USUAL_KILLS = 20,
    AUTHORS = 2,
    NAMES = 24,
    MOST_STEPS = 12,
    MOST_IN_BURST = 24,
    MOST_REQUESTS = MOST_STEPS * MOST_IN_BURST,
    FAR_OFF = 1000000,
};

struct timers {
    long long after[NAMES]; /* different for each set; 0 for no timer */
    long long paused[NAMES];
};

struct author {
    struct client *client;
    struct timers history[MOST_REQUESTS + 1]; /* before this run's requests, and after each */
    size_t job_set_by[MOST_REQUESTS + 1];     /* or 0 */
    size_t sent;
    size_t answered;
    long long last_id;
};

struct job {
    bool is_confirmed;
    bool was_delivered;
    bool is_acked;
};

static struct {
    uint64_t random;
    struct daemon *daemon;
    struct author authors[AUTHORS];
    long long sets;
    long long highest_id;
    struct client *worker;
    json_t *acks;     /* the job of each unanswered ack, by request id */
    json_t *attempts; /* every job string so far, as keys */
    struct job *jobs; /* from 1 */
    size_t job_count;
    long long last_serial;
    size_t replies;
    size_t unanswered;
} world;

static size_t kills(void)
{
    const char *asked = getenv("TIMERD_TEST_KILLS");
    return asked ? strtoul(asked, NULL, 10) : USUAL_KILLS;
}

__attribute__((constructor)) static void allow_for_the_kills(void)
{
    harness_extend_timeout((double)kills());
}

static size_t below(size_t bound)
{
    return (size_t)test_random(&world.random, bound);
}

static void send_change(struct author *author)
{
    static const char *const extras[] = {"", ",'every':'1h'", ",'payload':[1],'queue':'idle'"};
    const ptrdiff_t group = author - world.authors;
    const size_t name = below(NAMES);
    const size_t kind = below(8);
    struct timers *timers = &author->history[++author->sent];
    *timers = timers[-1];
    author->job_set_by[author->sent] = kind == 0 ? ++world.job_count : 0;
    if (kind == 0) {
        send_request(author->client, "timer.set",
                     "{'name':'job/%zu','after':0,'payload':%zu,'queue':'q','lease':0.2,"
                     "'backoff':0,'attempts':0}",
                     world.job_count, world.job_count);
    } else if (kind <= 2) {
        timers->after[name] = timers->paused[name] = 0;
        send_request(author->client, "timer.cancel", "{'name':'%td/%zu'}", group, name);
    } else if (kind == 3 && timers->after[name]) {
        timers->paused[name] = !timers->paused[name];
        send_request(author->client, timers->paused[name] ? "timer.pause" : "timer.resume",
                     "{'name':'%td/%zu'}", group, name);
    } else {
        timers->after[name] = FAR_OFF + ++world.sets;
        timers->paused[name] = false;
        send_request(author->client, "timer.set", "{'name':'%td/%zu','after':%lld%s}", group, name,
                     timers->after[name], extras[below(COUNT_OF(extras))]);
    }
}

static bool read_answer(struct author *author)
{
    const json_t *reply = next_reply(author->client);
    if (!reply)
        return false;
    const long long id = json_integer_value(json_object_get(json_at(reply, "result"), "id"));
    if (id) {
        ck_assert_int_gt(id, author->last_id);
        author->last_id = id;
        world.highest_id = id > world.highest_id ? id : world.highest_id;
    }
    world.jobs[author->job_set_by[++author->answered]].is_confirmed = true;
    world.replies++;
    return true;
}

static void take_job(const json_t *params)
{
    const long long number = integer_at(params, "payload");
    const char *attempt = string_at(params, "job");
    ck_assert_msg(!world.jobs[number].is_acked, "job %lld came again after its ack", number);
    ck_assert_msg(!json_object_get(world.attempts, attempt), "%s was used twice", attempt);
    json_object_set_new(world.attempts, attempt, json_true());
    world.jobs[number].was_delivered = true;
    send_request(world.worker, "job.ack", "{'job':'%s'}", attempt);
    json_object_set_new(world.acks, test_format("%lld", world.worker->last_id),
                        json_integer(number));
}

/* Deals with all that has come for the worker. */
static void work(void)
{
    send_request(world.worker, "daemon.info", "{}");
    const long long last = world.worker->last_id;
    for (const json_t *message; (message = next_message(world.worker));) {
        if (!json_object_get(message, "method")) {
            const long long id = integer_at(message, "id");
            const json_t *job = json_object_get(world.acks, test_format("%lld", id));
            if (job && integer_at(message, "result.count") == 1)
                world.jobs[json_integer_value(job)].is_acked = true;
            if (id == last)
                return;
        } else if (strcmp(string_at(message, "method"), "job.assigned") == 0) {
            take_job(json_at(message, "params"));
        } else if (strcmp(string_at(message, "method"), "job.revoked") != 0) {
            ck_assert_int_gt(integer_at(message, "params.serial"), world.last_serial);
            world.last_serial = integer_at(message, "params.serial");
        }
    }
}

static void check_timers(struct author *author)
{
    struct timers found = {0};
    const json_t *page = call(author->client, "timer.list", "{'match':'%td/*','soonest':true}",
                              author - world.authors);
    const json_t *timers = json_at(page, "timers");
    for (size_t i = 0; i < json_array_size(timers); i++) {
        const json_t *timer = json_array_get(timers, i);
        const size_t name = strtoul(strchr(string_at(timer, "name"), '/') + 1, NULL, 10);
        found.after[name] = (long long)number_at(timer, "after");
        found.paused[name] = json_is_true(json_at(timer, "paused"));
    }
    size_t reached = author->answered;
    while (reached <= author->sent && memcmp(&author->history[reached], &found, sizeof found) != 0)
        reached++;
    ck_assert_msg(reached <= author->sent, "not as after any request from %zu to %zu",
                  author->answered, author->sent);
    author->history[0] = found;
    author->sent = author->answered = 0;
}

static void start_and_check(void)
{
    daemon_launch(world.daemon);
    for (struct author *author = world.authors; author < world.authors + AUTHORS; author++) {
        author->client = client_connect(world.daemon);
        author->last_id = world.highest_id;
        check_timers(author);
    }
    crash_chains_check(world.daemon);
    crash_runs_check(world.daemon, &world.random);
    world.worker = client_connect(world.daemon);
    json_object_clear(world.acks);
    send_request(world.worker, "subscribe", "{}");
    send_request(world.worker, "job.take", "{'queue':'q','prefetch':16}");
}

static void load_and_kill(void)
{
    for (size_t steps = 1 + below(MOST_STEPS); steps > 0; steps--) {
        struct author *author = &world.authors[below(AUTHORS)];
        while (author->answered < author->sent && below(8) != 0)
            ck_assert(read_answer(author));
        if (below(2))
            work();
        if (below(2))
            crash_runs_work();
        if (below(2))
            crash_chains_work();
        for (size_t burst = 1 + below(MOST_IN_BURST); burst > 0; burst--)
            send_change(author);
    }
    usleep((useconds_t)below((size_t)1 << below(12)));
    daemon_kill(world.daemon);

    /* What is already in the sockets was promised too. */
    for (struct author *author = world.authors; author < world.authors + AUTHORS; author++) {
        while (read_answer(author))
            continue;
        world.unanswered += author->sent - author->answered;
        client_close(author->client);
    }
    work();
    client_close(world.worker);
    crash_runs_hang_up();
    crash_chains_hang_up();
    json_release_all();
}

/* While it makes the store, or recovers it. */
static void kill_during_start_up(void)
{
    struct process *process = process_start(
        ARGS(timerd_path, "--socket", world.daemon->socket, "--state-dir", world.daemon->state_dir),
        NULL);
    usleep((useconds_t)below(8000));
    process_signal(process, SIGKILL);
    ck_assert_int_eq(process_wait(process), 128 + SIGKILL);
}

static bool work_is_finished(void)
{
    work();
    const json_t *page = call(world.authors[0].client, "timer.list", "{'queue':'q'}");
    return json_array_size(json_at(page, "timers")) == 0 && json_is_null(json_at(page, "cursor"));
}

TEST(no_promise_is_broken_by_a_kill)
{
    world.random = test_seed(20);
    world.daemon = daemon_new();
    world.jobs = test_keep(calloc(kills() * MOST_REQUESTS + 1, sizeof *world.jobs));
    world.acks = json_object();
    world.attempts = json_object();
    for (size_t round = 0; round < kills(); round++) {
        if (round % 5 == 0)
            kill_during_start_up();
        start_and_check();
        load_and_kill();
    }
    start_and_check();
    WAIT_UNTIL(work_is_finished());

    size_t confirmed = 0;
    for (size_t job = 1; job <= world.job_count; job++) {
        confirmed += world.jobs[job].is_confirmed;
        ck_assert_msg(!world.jobs[job].is_confirmed || world.jobs[job].was_delivered,
                      "job %zu was never delivered", job);
    }
    ck_assert_uint_gt(confirmed, 0);
    printf("# %zu kills: %zu changes confirmed, %zu of them jobs; %zu caught in flight\n", kills(),
           world.replies, confirmed, world.unanswered);
    crash_runs_sum_up();
    crash_chains_sum_up();
    fflush(stdout);
}
