/* A seeded mixed load from client processes that are killed at random. After each round the
 * namespace is emptied, and the daemon's descriptors and memory must be where they were.
 * $TIMERD_SOAK_SECONDS sets the length. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/integration/daemon/scene.h"

#define CLIENTS 6
#define ROUNDS 10
#define WARM_UP_ROUNDS 3
#define NAMES 400

/* What the allocator, the store's page cache and the remembered firings may add after warming up.
 */
#define RESIDENT_SLACK_KIB 6144

struct totals {
    _Atomic long long requests;
    _Atomic long long faults; /* replies that no request of this load deserves */
};

struct sample {
    long long resident_kib;
    long long accounted;
    int descriptors;
};

static struct totals *totals;

/* A request, in which each # becomes a random number below NAMES and each @ one below 8. */
static const char *const requests[][2] = {
    {"timer.set", "{'name':'g@/t#','after':'#ms','payload':{'n':#}}"},
    {"timer.set", "{'name':'g@/t#','every':'1#ms','lifetime':'memory','missed':'all'}"},
    {"timer.set", "{'name':'t#','every':'5#ms','lifetime':'connection','jitter':'@ms'}"},
    {"timer.set", "{'name':'t#','after':'1h','if_exists':'ensure','payload':'#','retain':'#ms'}"},
    {"timer.set", "{'name':'t#','every':'9#ms','if_exists':'update','payload':[#,#]}"},
    {"timer.set", "{'name':'j@/#','after':'#ms','queue':'q@','lease':'1#ms','backoff':'@ms',"
                  "'attempts':3}"},
    {"timer.set", "{'name':'j@/#','every':'2#ms','queue':'q@','attempts':1,'missed':'skip'}"},
    {"timer.set", "{'name':'j@/#','after':'@ms','queue':'q@','lease':'1@ms','attempts':2}"},
    {"timer.set", "{'name':'g@/t#','after':0,'every':'1@ms','times':1#}"},
    {"timer.set", "{'name':'g@/c#','every':@,'clock':'c@'}"},
    {"timer.set", "{'name':'cal@','cron':'*/1@ * * * * *','tz':'Europe/Berlin'}"},
    {"timer.set", "{'name':'t#','after':'-#'}"},
    {"timer.set", "{broken #"},
    {"timer.cancel", "{'name':'g@/t#'}"},
    {"timer.cancel", "{'match':'*#@'}"},
    {"timer.pause", "{'match':'*#'}"},
    {"timer.resume", "{'match':'*@'}"},
    {"timer.restart", "{'name':'t#'}"},
    {"timer.shift", "{'name':'t#','by':'-#ms'}"},
    {"timer.trigger", "{'name':'j@/#'}"},
    {"timer.list", "{'match':'g@/*','limit':1@}"},
    {"timer.list", "{'soonest':true,'limit':1@}"},
    {"group.pause", "{'group':'g@','lifetime':'connection'}"},
    {"group.pause", "{'group':'j@'}"},
    {"group.resume", "{'group':'j@'}"},
    {"group.resume", "{'group':'g@'}"},
    {"group.delete", "{'group':'g#'}"},
    {"clock.create", "{'name':'c@','manual':true}"},
    {"clock.create", "{'name':'c@','manual':true,'lifetime':'connection'}"},
    {"clock.create", "{'name':'c@','scale':1@,'lifetime':'memory'}"},
    {"clock.tick", "{'name':'c@','delta':@}"},
    {"clock.scale", "{'name':'c@','scale':1.@}"},
    {"clock.delete", "{'name':'c@'}"},
    {"subscribe", "{'match':['g@/*','t#','*#'],'changes':true}"},
    {"subscribe", "{'match':'t#','resume':#}"},
    {"unsubscribe", "{'subscription':@}"},
    {"job.take", "{'queue':'q@','prefetch':@}"},
    {"queue.list", "{}"},
};

static void send_random_request(struct client *client, uint64_t *random)
{
    const char *const *request = requests[test_random(random, COUNT_OF(requests))];
    struct buffer params = {0};
    for (const char *at = request[1]; *at; at++) {
        if (*at == '#' || *at == '@')
            buffer_printf(&params, "%d", (int)test_random(random, *at == '#' ? NAMES : 8));
        else
            buffer_add_byte(&params, *at);
    }
    send_request(client, request[0], "%s", buffer_string(&params));
    buffer_free(&params);
    totals->requests++;
}

static void handle_message(struct client *client, const json_t *message, uint64_t *random)
{
    static const char *const endings[] = {"job.ack", "job.retry", "job.release", "job.touch"};
    const json_t *job = json_object_get(json_object_get(message, "params"), "job");
    if (job) {
        send_request(client, endings[test_random(random, COUNT_OF(endings))], "{'job':'%s'}",
                     json_string_value(job));
        totals->requests++;
    }
    if (!message || line_has(client, "\"internal\"") || line_has(client, "\"limit\""))
        totals->faults++;
    if (!message)
        _exit(EXIT_FAILURE);
}

/* Works until it is killed, with a rest after each burst so that a long run leaves the CPU free. */
static _Noreturn void run_client(const struct daemon *daemon, uint64_t random)
{
    struct client *client = client_connect(daemon);
    const bool reads = test_random(&random, 8) > 0;
    for (;; usleep(20 * 1000)) {
        for (int i = 0; i < 8; i++)
            send_random_request(client, &random);
        if (!reads)
            continue;
        send_line(client, "{'jsonrpc':'2.0','id':'burst','method':'daemon.stats'}");
        for (bool done = false; !done; json_release_all()) {
            const json_t *message = next_message(client);
            handle_message(client, message, &random);
            done = json_is_string(json_object_get(message, "id"));
        }
    }
}

static pid_t start_client(const struct daemon *daemon, uint64_t *random)
{
    const uint64_t seed = test_random(random, UINT64_MAX);
    const pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0)
        run_client(daemon, seed);
    return child;
}

static void kill_client(pid_t child)
{
    int status;
    kill(child, SIGKILL);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_msg(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL, "a client failed by itself");
}

/* Returns how many clients were killed. */
static int run_round(const struct daemon *daemon, nanos length, uint64_t *random)
{
    pid_t clients[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++)
        clients[i] = start_client(daemon, random);
    int killed = CLIENTS;
    for (const nanos end = monotonic_now() + length; monotonic_now() < end; killed++) {
        poll(NULL, 0, (int)test_random(random, length > SECOND ? 200 : 20));
        pid_t *victim = &clients[test_random(random, CLIENTS)];
        kill_client(*victim);
        *victim = start_client(daemon, random);
    }
    for (size_t i = 0; i < CLIENTS; i++)
        kill_client(clients[i]);
    return killed;
}

static struct sample empty_and_measure(struct client *client)
{
    /* Connections are accepted in order, so every killed client has been seen after this call. */
    struct client *last = another(client);
    call(last, "daemon.info", "{}");
    client_close(last);
    WAIT_UNTIL(stat_of(client, "connections") == 1);
    call(client, "timer.cancel", "{'match':'*'}");
    for (int i = 0; i < 8; i++) {
        try_call(client, "clock.delete", "{'name':'c%d'}", i);
        call(client, "group.delete", "{'group':'j%d'}", i);
    }

    /* Push the load's firings out of memory with ones that are the same in every round. */
    call(client, "clock.create", "{'name':'m','manual':true,'lifetime':'memory'}");
    set(client, "filler", "'every':1,'missed':'all'");
    tick(client, LIMIT_RECENT_FIRINGS);
    call(client, "clock.delete", "{'name':'m'}");

    expect_json(call(client, "group.list", "{}"), "{'groups':[]}");
    expect_json(call(client, "queue.list", "{}"), "{'queues':[]}");
    return (struct sample){
        .accounted = integer_at(expect_stats(client, "{'timers':0,'store':'ok'}"), "memory"),
        .resident_kib = status_field(client->daemon, "VmRSS"),
        .descriptors = open_descriptors(client->daemon),
    };
}

static nanos soak_length(void)
{
    const char *chosen = getenv("TIMERD_SOAK_SECONDS");
    return (chosen ? strtoll(chosen, NULL, 10) : 1) * SECOND;
}

__attribute__((constructor)) static void allow_for_the_length(void)
{
    harness_extend_timeout((double)soak_length() / SECOND);
}

TEST(memory_and_descriptors_stay_flat)
{
    const nanos length = soak_length();
    ck_assert_msg(length > 0, "TIMERD_SOAK_SECONDS must be a whole number of seconds");
    uint64_t random = test_seed(6);
    totals = mmap(NULL, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(totals != MAP_FAILED);

    struct client *client = bare_scene();
    struct sample warm = {0};
    int killed = 0;
    printf("round  requests  firings  killed  resident KiB  accounted B  descriptors\n");
    for (int round = 1; round <= ROUNDS; round++) {
        killed += run_round(client->daemon, length / ROUNDS, &random);
        const struct sample now = empty_and_measure(client);
        printf("%5d %9lld %8lld %7d %13lld %12lld %12d\n", round, totals->requests,
               stat_of(client, "fired") - (long long)round * LIMIT_RECENT_FIRINGS, killed,
               now.resident_kib, now.accounted, now.descriptors);
        fflush(stdout);
        ck_assert_int_eq(totals->faults, 0);
        if (round <= WARM_UP_ROUNDS) {
            warm = now;
            continue;
        }
        ck_assert_int_eq(now.descriptors, warm.descriptors);
        ck_assert_int_le(now.accounted, warm.accounted + warm.accounted / 16);
        /* A sanitizer holds freed memory back, and reports leaks itself. */
        if (!SANITIZED)
            ck_assert_int_le(now.resident_kib, warm.resident_kib + RESIDENT_SLACK_KIB);
    }
    ck_assert_int_gt(totals->requests, 0);
}
