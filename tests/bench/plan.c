#include "tests/bench/plan.h"

#include "tests/bench/systems/system.h"
#include "tests/bench/works/measure.h"

#define MILLION 1000000

#define TRIAL(name, how, who, ...)                                                                 \
    {                                                                                              \
        .label = (name), .measure = measure_##how, .system = &(who), .count = __VA_ARGS__          \
    }
#define FLOOR TRIAL("the floor", lateness, relay, 0)

#define ORDER .payload = true, .queued = true, .scattered = true
#define KEPT_JOB .queued = true, .long_lease = true

const struct work works[] = {
    {"orders", "pipelined sets with a payload, a queue and scattered deadlines",
     .trials = {TRIAL("timerd, durable", sets, timerd, MILLION / 2, ORDER, .durable = true),
                TRIAL("Redis `ZADD`, synced", sets, redis_zadd, MILLION / 2, ORDER,
                      .durable = true),
                TRIAL("timerd", sets, timerd, MILLION, ORDER),
                TRIAL("Redis `ZADD`", sets, redis_zadd, MILLION, ORDER),
                TRIAL("beanstalkd", sets, beanstalkd, MILLION, ORDER)},
     .rows = {{"pipelined orders, durable", FIGURE_RATE, 0, 1},
              {"in memory", FIGURE_RATE, 2, 3},
              {"resident per order, at a million", FIGURE_BYTES_EACH, 2, 4},
              {"the same", FIGURE_BYTES_EACH, 2, 3}}},

    {"set", "pipelined sets in memory",
     .trials = {TRIAL("timerd", sets, timerd, MILLION),
                TRIAL("Redis `ZADD`", sets, redis_zadd, MILLION),
                TRIAL("Redis `SET PX`", sets, redis_keys, MILLION),
                TRIAL("beanstalkd", sets, beanstalkd, MILLION)},
     .rows = {{"pipelined sets, in memory", FIGURE_RATE, 0, 1},
              {"the same", FIGURE_RATE, 0, 2},
              {"the same", FIGURE_RATE, 0, 3},
              {"the generator's own CPU", FIGURE_CLIENT_LOAD, 0, 1}}},

    {"durable", "pipelined sets, each on disk before its reply",
     .trials = {TRIAL("timerd", sets, timerd, MILLION / 2, .durable = true),
                TRIAL("Redis `ZADD`, synced", sets, redis_zadd, MILLION / 2, .durable = true)},
     .rows = {{"pipelined sets, durable", FIGURE_RATE, 0, 1}}},

    {"single", "one request at a time, in memory and durable",
     .trials = {TRIAL("timerd", clients, timerd, 10000, .waiting_clients = 1),
                TRIAL("Redis `ZADD`", clients, redis_zadd, 10000, .waiting_clients = 1),
                TRIAL("timerd, durable", clients, timerd, 2000, .waiting_clients = 1,
                      .durable = true),
                TRIAL("Redis `ZADD`, synced", clients, redis_zadd, 2000, .waiting_clients = 1,
                      .durable = true)},
     .rows = {{"one set at a time, in memory", FIGURE_RATE, 0, 1},
              {"one set at a time, durable", FIGURE_RATE, 2, 3}}},

    {"clients", "16 clients that each wait for their reply, durable",
     .trials = {TRIAL("timerd", clients, timerd, 20000, .waiting_clients = 16, .durable = true),
                TRIAL("Redis `ZADD`, synced", clients, redis_zadd, 20000, .waiting_clients = 16,
                      .durable = true)},
     .rows = {{"16 clients that each wait, durable", FIGURE_RATE, 0, 1}}},

    {"burst", "300,000 timers due at one instant",
     .trials = {TRIAL("timerd", burst, timerd, 300000),
                TRIAL("Redis expiry", burst, redis_keys, 300000, .keen_expiry = true)},
     .rows = {{"300,000 due at one instant, delivered", FIGURE_RATE, 0, 1},
              {"the generator's own CPU", FIGURE_CLIENT_LOAD, 0, 1}}},

    {"memory", "resident bytes per timer, at a million", .once = true,
     .trials = {TRIAL("timerd", sets, timerd, MILLION),
                TRIAL("Redis `SET PX`", sets, redis_keys, MILLION),
                TRIAL("beanstalkd", sets, beanstalkd, MILLION),
                TRIAL("timerd, periodic", sets, timerd, MILLION, .periodic = true)},
     .rows = {{"resident per timer, at a million", FIGURE_BYTES_EACH, 0, 1},
              {"the same", FIGURE_BYTES_EACH, 0, 2},
              {"per periodic timer", FIGURE_BYTES_EACH, 3, 1}}},

    {"late", "lateness at 1,000 firings a second, with a million waiting",
     .trials = {TRIAL("timerd", lateness, timerd, MILLION), FLOOR,
                TRIAL("Redis expiry", lateness, redis_keys, MILLION, .keen_expiry = true,
                      .may_lag = true)},
     .rows = {{"lateness with a million waiting, p50", FIGURE_P50, 0, 1},
              {"the same", FIGURE_P50, 0, 2},
              {"p99", FIGURE_P99, 0, 1},
              {"CPU", FIGURE_SERVER_LOAD, 0, 1}}},

    {"spin", "the same lateness with --spin",
     .trials = {TRIAL("timerd", lateness, timerd, MILLION, .spin = true),
                TRIAL("beanstalkd", lateness, beanstalkd, MILLION)},
     .rows = {{"lateness with `--spin`, p50", FIGURE_P50, 0, 1},
              {"p99", FIGURE_P99, 0, 1},
              {"CPU", FIGURE_SERVER_LOAD, 0, 1}}},

    {"busy", "lateness while another client fills, lists, pauses or cancels a million",
     .once = true,
     .trials = {TRIAL("timerd, filling", lateness, timerd, MILLION, .chore = CHORE_FILL),
                TRIAL("timerd, listing", lateness, timerd, MILLION, .chore = CHORE_LIST),
                TRIAL("timerd, pausing", lateness, timerd, MILLION, .chore = CHORE_PAUSE),
                TRIAL("timerd, cancelling", lateness, timerd, MILLION, .chore = CHORE_CANCEL),
                FLOOR},
     .rows = {{"p99 lateness while a million are set", FIGURE_P99, 0, 4},
              {"while they are listed", FIGURE_P99, 1, 4},
              {"while they are paused and resumed", FIGURE_P99, 2, 4},
              {"while they are cancelled", FIGURE_P99, 3, 4}}},

    {"resume", "400 and 4,000 clients that resume at once",
     .trials = {TRIAL("timerd, 4,000 clients", resume, timerd, 4000),
                TRIAL("timerd, 400 clients", resume, timerd, 400),
                TRIAL("timerd, a bystander", lateness, timerd, 4000, .chore = CHORE_RESUME), FLOOR},
     .rows = {{"CPU for 4,000 clients to resume", FIGURE_CPU_IN_ALL, 0, 1},
              {"a bystander's p99 lateness meanwhile", FIGURE_P99, 2, 3}}},

    {"scale", "ten million timers beside one million", .once = true,
     .trials = {TRIAL("timerd, ten million", sets, timerd, (size_t)10 * MILLION),
                TRIAL("timerd, one million", sets, timerd, MILLION)},
     .rows = {{"time per set, at ten million", FIGURE_TIME_EACH, 0, 1},
              {"resident per timer", FIGURE_BYTES_EACH, 0, 1}}},

    {"fanout", "4,000 subscribers, each to its own name, beside one",
     .trials = {TRIAL("timerd, 4,000 subscribers", subscribers, timerd, (size_t)2 * MILLION,
                      .listener_each = true),
                TRIAL("timerd, one subscriber", subscribers, timerd, (size_t)2 * MILLION),
                TRIAL("timerd, 4,000 subscribers, interleaved", subscribers, timerd, 400000,
                      .listener_each = true, .interleaved = true),
                TRIAL("timerd, one subscriber, interleaved", subscribers, timerd, 400000,
                      .interleaved = true)},
     .rows = {{"user CPU per firing, 4,000 subscribers", FIGURE_USER_EACH, 0, 1},
              {"with names interleaved", FIGURE_USER_EACH, 2, 3},
              {"interleaved, with the kernel's CPU", FIGURE_CPU_EACH, 2, 3}}},

    {"idle", "wake-ups with only far-off timers", .once = true,
     .trials = {TRIAL("timerd", idle, timerd, 1000, .durable = true),
                TRIAL("Redis `SET PX`", idle, redis_keys, 1000, .durable = true)},
     .rows = {{"wake-ups in 10 idle seconds", FIGURE_WAKE_UPS, 0, 1}}},

    {"payload", "pipelined sets with a 100-byte payload",
     .trials = {TRIAL("timerd", sets, timerd, MILLION / 2, .payload = true),
                TRIAL("Redis `SET PX`", sets, redis_keys, MILLION / 2, .payload = true)},
     .rows = {{"sets with a 100-byte payload", FIGURE_RATE, 0, 1},
              {"resident per timer", FIGURE_BYTES_EACH, 0, 1}}},

    {"groups", "pipelined sets with a group for each timer",
     .trials = {TRIAL("timerd, a group each", sets, timerd, MILLION, .group_each = true),
                TRIAL("timerd, one group", sets, timerd, MILLION)},
     .rows = {{"sets with a group for each timer", FIGURE_RATE, 0, 1},
              {"resident per timer", FIGURE_BYTES_EACH, 0, 1}}},

    {"replace", "durable replaces at random among a million",
     .trials = {TRIAL("timerd", replaces, timerd, MILLION, .durable = true),
                TRIAL("Redis `ZADD`, synced", replaces, redis_zadd, MILLION, .durable = true)},
     .rows = {{"durable replaces at random among a million", FIGURE_RATE, 0, 1}}},

    {"jobs", "jobs taken and acknowledged, in memory and durable",
     .trials = {TRIAL("timerd", jobs, timerd, 100000, .queued = true),
                TRIAL("beanstalkd", jobs, beanstalkd, 100000),
                TRIAL("timerd, durable", jobs, timerd, 3000, .queued = true, .durable = true),
                TRIAL("beanstalkd, synced", jobs, beanstalkd, 3000, .durable = true)},
     .rows = {{"jobs taken and acked, in memory", FIGURE_RATE, 0, 1},
              {"durable", FIGURE_RATE, 2, 3}}},

    {"keys", "jobs handed out among a million, with most keys at their limit",
     .trials = {TRIAL("timerd, 100,000 keys", keys, timerd, MILLION, KEPT_JOB, .jobs_per_key = 10),
                TRIAL("timerd, no keys", keys, timerd, MILLION, KEPT_JOB),
                TRIAL("timerd, 10,000 keys", keys, timerd, MILLION, KEPT_JOB, .jobs_per_key = 100)},
     .rows = {{"CPU per job, nine tenths of the keys held", FIGURE_CPU_EACH, 0, 1},
              {"with ten times the keys", FIGURE_CPU_EACH, 0, 2}}},

    {"clearing", "waiting jobs with keys paused, resumed and cancelled", .once = true,
     .trials = {TRIAL("timerd, a million", clearing, timerd, MILLION, KEPT_JOB, .jobs_per_key = 10),
                TRIAL("timerd, 100,000", clearing, timerd, MILLION / 10, KEPT_JOB,
                      .jobs_per_key = 10)},
     .rows = {{"CPU per job to pause, resume and cancel a million", FIGURE_CPU_EACH, 0, 1}}},

    {"followers", "lateness while 10,000 timers follow one",
     .trials = {TRIAL("timerd, a bystander", lateness, timerd, 10000, .chore = CHORE_FOLLOW),
                FLOOR},
     .rows = {{"p99 lateness while 10,000 followers fire", FIGURE_P99, 0, 1}}},

    {"calendars", "lateness while the costliest calendars catch up on ten years",
     .trials = {TRIAL("timerd, a bystander", lateness, timerd, 32, .chore = CHORE_DOWNTIME), FLOOR},
     .rows = {{"p99 lateness while calendars catch up", FIGURE_P99, 0, 1}}},

    {"page", "lateness while the web page checks and searches a million",
     .trials = {TRIAL("timerd, a bystander", lateness, timerd, MILLION, .chore = CHORE_PAGE),
                FLOOR},
     .rows = {{"p99 lateness while the web page searches", FIGURE_P99, 0, 1}}},

    {"written", "bytes written for one durable timer that fires each second", .once = true,
     .trials = {TRIAL("timerd, a 60 kB payload", written, timerd, 60000),
                TRIAL("timerd, no payload", written, timerd, 0)},
     .rows = {{"written a day for `every: 1s` with 60 kB", FIGURE_BYTES_A_DAY, 0, 1}}},

    {"startup", "start-up with a million stored",
     .trials = {TRIAL("timerd", start_up, timerd, MILLION, .durable = true),
                TRIAL("Redis, from a snapshot", start_up, redis_keys, MILLION)},
     .rows = {{"start-up with a million stored", FIGURE_START_UP, 0, 1}}},

    {0},
};
