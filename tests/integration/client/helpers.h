/* Running timerctl, and standing in for the daemon where a test must choose its every word. */
#pragma once

#include "tests/support/support.h"

/* Starts the daemon that timerctl then finds through $TIMERD_SOCKET, and connects to it. */
struct client *serve(struct daemon **daemon);

/* The same on fake time, which starts at FAKE_START. */
struct client *serve_fake(struct daemon **daemon);

struct process *ctl_start_with(const struct process_options *options, const char *const *arguments);
#define ctl_start(...) ctl_start_with(NULL, ARGS(__VA_ARGS__))

/* Waits for the end, which must have this status. */
struct process *expect_exit(struct process *process, int status);
#define expect_exit(...) AT_CALLER(expect_exit(__VA_ARGS__))

const char *output_of(const struct process *process);
const char *errors_of(const struct process *process);

/* Runs timerctl, which must succeed, and gives its output; or must fail so, and gives its errors.
 */
#define ctl(...) output_of(expect_exit(ctl_start(__VA_ARGS__), 0))
#define ctl_fails(status, ...) errors_of(expect_exit(ctl_start(__VA_ARGS__), status))
#define ctl_json(...) json_parse(text_of(ctl("--json", __VA_ARGS__)))

/* Runs a shell script in which "$0" is timerctl. */
struct process *script_start(const char *script);

void expect_text(const char *text, const char *part);
#define expect_text(...) AT_CALLER(expect_text(__VA_ARGS__))

size_t count_of(const char *text, const char *part);

/* One JSON value a line, as an array. */
json_t *json_lines(const char *text);

json_t *get_timer(struct client *client, const char *name);

/* Waits until the timer matches, as in expect_json, and returns it. */
json_t *await_timer(struct client *client, const char *name, const char *expected);

/* Listens on a private socket, which $TIMERD_SOCKET then names. */
int stand_in_listen(void);
struct client *stand_in_accept(int listener);
void stand_in_hang_up(struct client *peer);

/* The next request must have this method and match these params. Returns its id. */
long long expect_request(struct client *peer, const char *method, const char *params);
#define expect_request(...) AT_CALLER(expect_request(__VA_ARGS__))

#define answer(peer, id, result)                                                                   \
    send_line(peer, "{'jsonrpc':'2.0','id':%lld,'result':%s}", id, result)
#define notify(peer, method, params)                                                               \
    send_line(peer, "{'jsonrpc':'2.0','method':'%s','params':%s}", method, params)
