/* A service with no socket, clock or disk. Its time moves only as it works, by a fixed amount each
 * time that it looks, so the same test always cuts its slices in the same places. */
#pragma once

#include "daemon/rpc/session.h"
#include "daemon/rpc/tenant.h"
#include "tests/support/json.h"

/* The client's end of a connection. */
struct end {
    struct session *session;
    struct buffer input;
    size_t input_taken;
    bool borrows_input;
    struct lines output;
    struct text line; /* the last that was heard */
    bool is_stuck;    /* it reads nothing */
};

extern struct rig {
    nanos fake_time; /* may be set before the start, as in service_options */
    nanos slept;     /* may be added to, for real time to pass */
    struct core *core;
    struct service *service;
    uint64_t cost; /* how often the service has read the clocks, which follows its effort */
} rig;

#define RIG_DAEMON_UID 900

/* Each is a limit in bytes. */
void rig_start(uint64_t max_memory, uint64_t max_total_memory);

struct end *rig_connect(uint32_t uid);

/* One pass of the loop; false if the service has no more to do. */
bool rig_pass(void);
void rig_settle(void);

/* These only queue input. JSON is given as in json.h. */
void rig_send(struct end *end, struct text bytes);
__attribute__((format(printf, 2, 3))) void rig_say(struct end *end, const char *format, ...);
#define rig_ask(end, method, params, ...)                                                          \
    rig_say(end, "{'jsonrpc':'2.0','id':1,'method':'" method "','params':" params "}",             \
            ##__VA_ARGS__)
#define rig_tell(end, method, params, ...)                                                         \
    rig_say(end, "{'jsonrpc':'2.0','method':'" method "','params':" params "}", ##__VA_ARGS__)

/* Moves to the next line that has been written, if any, without running the service. */
bool rig_hear(struct end *end);
bool rig_line_has(const struct end *end, const char *text);

/* Settles, and gives the next line, which there must be. */
json_t *rig_next(struct end *end);
#define rig_expect(end, ...) expect_json(rig_next(end), __VA_ARGS__)
#define rig_call(end, ...) (rig_ask(end, __VA_ARGS__), json_at(rig_next(end), "result"))

/* Makes a timer with each of these names fire. `format` takes the numbers from 0. */
void rig_fire(struct end *end, const char *format, int count);

/* Sends bytes that outlast the test, without a copy. Nothing else may be sent on that end. */
void rig_lend(struct end *end, struct text bytes);

/* `count` of that byte. */
char *rig_filler(char byte, size_t count);
