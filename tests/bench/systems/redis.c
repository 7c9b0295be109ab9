#include <inttypes.h>
#include <stdio.h>

#include "proto/emit.h"
#include "tests/bench/server.h"
#include "tests/bench/systems/system.h"

#define CHANNEL "__keyevent@0__:expired"

static void serve(const struct trial *trial)
{
    const bool keen = trial->keen_expiry;
    const char *const options[][2] = {
        {"--port", "0"},
        {"--unixsocket", trial_path(SERVER_SOCKET)},
        {"--dir", trial_path("")},
        {"--loglevel", "warning"},
        /* No snapshot or rewrite runs beside the work. */
        {"--save", ""},
        {"--auto-aof-rewrite-percentage", "0"},
        {"--appendonly", trial->durable ? "yes" : "no"},
        {"--appendfsync", "always"},
        {"--notify-keyspace-events", keen ? "Ex" : ""},
        {"--hz", keen ? "500" : "10"},
        {"--active-expire-effort", keen ? "10" : "1"},
        {"--client-output-buffer-limit", "pubsub 0 0 0"},
    };
    const char *arguments[2 * COUNT_OF(options) + 2] = {"redis-server"};
    memcpy(&arguments[1], options, sizeof options);
    server_exec(arguments);
}

static void write_number(struct buffer *out, int64_t number)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRId64, number);
    buffer_printf(out, "$%d\r\n%s\r\n", length, digits);
}

static void write_name(struct buffer *out, uint64_t number, bool with_payload)
{
    buffer_add(out, with_payload ? TEXT("$116\r\n") : TEXT("$16\r\n"));
    name_write(out, number, false);
    buffer_add(out, with_payload ? TEXT(PAYLOAD "\r\n") : TEXT("\r\n"));
}

/* The score stands for the deadline. Unless scattered, scores rise, as the deadlines of timers set
 * with one delay do, and that is also a skip list's best case. */
static void write_zadd(struct buffer *out, const struct trial *trial, struct order order)
{
    EMIT(out, "*4\r\n$4\r\nZADD\r\n$5\r\nbench\r\n");
    write_number(out, order.after / MILLISECOND + (trial->scattered ? 0 : (int64_t)order.place));
    write_name(out, order.number, trial->payload);
}

static void check_zadd(struct link *link, struct text line, uint64_t place, bool replaces)
{
    (void)link, (void)place;
    line_expect(line, replaces ? ":0" : ":1");
}

static void write_key(struct buffer *out, const struct trial *trial, struct order order)
{
    EMIT(out, "*5\r\n$3\r\nSET\r\n");
    write_name(out, order.number, false);
    /* Without a payload the value is a small integer, which Redis shares among keys. */
    buffer_add(out, trial->payload ? TEXT("$100\r\n" PAYLOAD "\r\n") : TEXT("$1\r\n1\r\n"));
    buffer_add(out, order.at ? TEXT("$4\r\nPXAT\r\n") : TEXT("$2\r\nPX\r\n"));
    write_number(out, (order.at ? order.at : order.after) / MILLISECOND);
}

static void check_key(struct link *link, struct text line, uint64_t place, bool replaces)
{
    (void)link, (void)place, (void)replaces;
    line_expect(line, "+OK");
}

static uint64_t ask_number(struct link *link, const char *request)
{
    struct text line;
    while (line_starts(line = link_ask(link, request), TEXT("-LOADING")))
        sleep_for(MILLISECOND);
    return NUMBER_AFTER(line, ":");
}

static uint64_t count_members(struct link *link)
{
    return ask_number(link, "ZCARD bench\r\n");
}

static uint64_t count_keys(struct link *link)
{
    return ask_number(link, "DBSIZE\r\n");
}

static void save(struct link *link)
{
    line_expect(link_ask(link, "SAVE\r\n"), "+OK");
}

static void listen(struct link *link)
{
    static const char *const reply[] = {"$9", "subscribe", "$22", CHANNEL, ":1"};
    line_expect(link_ask(link, "SUBSCRIBE " CHANNEL "\r\n"), "*3");
    for (size_t i = 0; i < COUNT_OF(reply); i++)
        line_expect(link_await(link), reply[i]);
}

static bool read_firing(struct link *link, struct text line, uint64_t *number)
{
    static const char *const before_name[] = {"*3", "$7", "message", "$22", CHANNEL, "$16"};
    if (link->step < COUNT_OF(before_name)) {
        line_expect(line, before_name[link->step++]);
        return false;
    }
    link->step = 0;
    *number = name_read(line);
    return true;
}

const struct system redis_zadd = {
    .serve = serve,
    .write_set = write_zadd,
    .check_set = check_zadd,
    .count = count_members,
};

const struct system redis_keys = {
    .serve = serve,
    .write_set = write_key,
    .check_set = check_key,
    .count = count_keys,
    .save = save,
    .listen = listen,
    .read_firing = read_firing,
};
