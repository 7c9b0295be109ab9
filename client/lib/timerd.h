/* libtimerd: a client for the timerd daemon. Build with `pkg-config --cflags --libs timerd`.
 *
 *     struct timerd *timerd = timerd_connect(NULL);
 *     const struct timerd_event *event;
 *     timerd_subscribe(timerd, "tea", 0);
 *     timerd_set(timerd, &TIMERD_TIMER(.name = "tea", .after_ns = 180 * TIMERD_SECOND), NULL);
 *     if (timerd_next(timerd, -1, &event) > 0)
 *         printf("%s is ready\n", event->name);
 *     timerd_close(timerd);
 *
 * In C++, the line with timerd_set() becomes:
 *
 *     timerd_timer tea{};
 *     tea.size = sizeof tea;
 *     tea.name = "tea";
 *     tea.after_ns = 180 * TIMERD_SECOND;
 *     timerd_set(timerd, &tea, nullptr);
 *
 * Strings are UTF-8. Times are nanoseconds: durations, or since 1970. A call that fails returns a
 * negative `enum timerd_status`. One thread at a time may use a connection. The library starts no
 * thread, raises no SIGPIPE and prints nothing. Later versions may add values to any enum. */
#ifndef TIMERD_H
#define TIMERD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TIMERD_MILLISECOND INT64_C(1000000)
#define TIMERD_SECOND INT64_C(1000000000)

/* The version of the library in use, such as "1.0.0". */
const char *timerd_version(void);

/* ---- Failures ---- */

enum timerd_status {
    TIMERD_OK = 0,

    /* The protocol's error kinds. The request changed nothing, TIMERD_NOT_SAVED aside. */
    TIMERD_NOT_FOUND = -1,
    TIMERD_EXISTS = -2,
    TIMERD_LIMIT = -3,
    TIMERD_DENIED = -4,
    TIMERD_STORE_UNAVAILABLE = -5,
    TIMERD_NOT_SAVED = -6,
    TIMERD_BUSY = -7,
    TIMERD_PARSE_ERROR = -100,
    TIMERD_INVALID_REQUEST = -101,
    TIMERD_UNKNOWN_METHOD = -102,
    TIMERD_INVALID_PARAMS = -103,
    TIMERD_INTERNAL = -104,
    TIMERD_REFUSED = -199, /* a kind that is newer than this library */

    /* The library's own. The request may or may not have taken effect. */
    TIMERD_DISCONNECTED = -200, /* for good: close, and connect again */
    TIMERD_TIMED_OUT = -201,    /* see timerd_use_timeout() */
    TIMERD_NO_MEMORY = -202,
    TIMERD_AWAY = -203 /* the daemon went before it answered: see timerd_use_reconnect() */
};

struct timerd;

/* A status in the protocol's spelling, such as "not_found". Never NULL. */
const char *timerd_status_name(int64_t status);

/* What was wrong with the latest call that failed, and the param at fault. Each is "" if there is
 * none, and is valid until the next call on the connection. */
const char *timerd_error_message(const struct timerd *timerd);
const char *timerd_error_param(const struct timerd *timerd);

/* ---- Connecting ---- */

enum timerd_scope {
    /* $TIMERD_SOCKET; else, unless root, the user's socket if there is one; else the system's. */
    TIMERD_SCOPE_DEFAULT = 0,
    TIMERD_SCOPE_SYSTEM = 1,
    TIMERD_SCOPE_USER = 2
};

/* Writes the path of a daemon's socket as snprintf() would, and returns its whole length. */
size_t timerd_socket_path(enum timerd_scope scope, char *path, size_t size);

/* Connects to the socket at `path`, or to the default one if that is NULL. On failure, sets errno
 * and returns NULL, which every other call takes as a connection that is lost. */
struct timerd *timerd_connect(const char *path);

/* Frees the connection and all that it lent out. Requests not yet written are dropped. */
void timerd_close(struct timerd *timerd);

/* Limits how long each later request waits for its reply; -1, the default, is for ever. A reply
 * that comes too late is delivered by timerd_next(). */
void timerd_use_timeout(struct timerd *timerd, int timeout_ms);

enum timerd_reconnect_flags {
    TIMERD_RECONNECT = 1,
    /* Requests do not wait for a daemon that is away: they fail with TIMERD_AWAY after one try. */
    TIMERD_RECONNECT_NO_WAIT = 2,
    /* For a program that subscribes and takes again by itself. */
    TIMERD_RECONNECT_NAMESPACE_ONLY = 4
};

/* With any of those flags, the connection outlasts the daemon; 0 turns that off. After a loss, the
 * calls that wait or read connect again, and restore the namespace, the subscriptions (resumed, and
 * under their old numbers) and the queues. timerd_next() gives TIMERD_EVENT_AWAY, and then
 * TIMERD_EVENT_RECONNECTED.
 *
 * A request that was in doubt fails with TIMERD_AWAY, as do those queued behind it, and is not sent
 * again. Later ones wait for the daemon. TIMERD_DISCONNECTED is still for good: it comes if another
 * uid runs the new daemon, or if that refuses what is to be restored. Returns 0 or a status. */
int timerd_use_reconnect(struct timerd *timerd, unsigned flags);

/* ---- Requests ----
 * Each waits for its reply, through signals, and keeps the events that arrive meanwhile. */

/* In `struct timerd_timer`, 0 and NULL leave a param out. This asks for a real 0: "in every tick"
 * as `every_ns`, "no limit" as `attempts`. */
#define TIMERD_ZERO INT64_MIN

/* The params of timer.set. Zero it and set `size`, as TIMERD_TIMER() does. Later versions add
 * members at the end; an older library refuses a timer that uses one. */
struct timerd_timer {
    size_t size; /* sizeof(struct timerd_timer) */
    const char *name;
    const char *cron;
    const char *calendar;
    const char *tz;
    const char *clock;     /* "boottime", "monotonic", "realtime", or an own clock */
    const char *missed;    /* "coalesce", "all" or "skip" */
    const char *if_exists; /* "replace", "update", "keep", "ensure", "error" or "throttle" */
    const char *lifetime;  /* "durable", "memory" or "connection" */
    const char *queue;
    const char *payload;      /* any text, sent as a JSON string */
    const char *payload_json; /* or else any JSON value */
    int64_t after_ns;         /* a timer with no schedule at all is due at once */
    int64_t at_ns;
    int64_t every_ns;
    int64_t until_ns;
    int64_t grace_ns;
    int64_t jitter_ns;
    int64_t retain_ns;
    int64_t lease_ns;
    int64_t backoff_ns;
    int64_t times;
    int64_t attempts;
    int32_t priority;
    int32_t paused; /* non-zero to start paused */

    /* Since 1.1. */
    int64_t history;
    int64_t retry_jitter_ns;
    int64_t rest_ns;
    int64_t boot_ns;
    const char *failure_queue;
    size_t reserved; /* leave it 0: it keeps the struct free of padding on 32 bits */
    int32_t wake;
    int32_t dry_run;

    /* Since 1.2. */
    const char *key;
    const char *follows;
    const char *rrule;
    const char *runs_on;
    const char *description;
    const char *more_json; /* an object of further params, such as {"exclude":["*-12-25"]} */
    int64_t start_ns;
    int64_t max_wait_ns;
    int64_t max_age_ns;
    int64_t alert_every_ns;
    int64_t alert_after;
    int64_t overlap;
    int32_t alert_recovery;
    int32_t fixed_jitter;
};

/* For C: a `struct timerd_timer` with the given members. */
#define TIMERD_TIMER(...) ((struct timerd_timer){.size = sizeof(struct timerd_timer), __VA_ARGS__})

enum timerd_outcome {
    TIMERD_CREATED = 0,
    TIMERD_REPLACED = 1,
    TIMERD_UPDATED = 2,
    TIMERD_KEPT = 3
};

/* Sets a timer. Returns an `enum timerd_outcome`, and stores the timer's id unless `id` is NULL. */
int64_t timerd_set(struct timerd *timerd, const struct timerd_timer *timer, int64_t *id);

/* Each returns how many timers it changed. `match` is a name, or a pattern with '*'. With a name,
 * an `id` other than 0 makes a timer with another id count as absent. A cancel also drops
 * the unread firings of the timers that it removes. */
int64_t timerd_cancel(struct timerd *timerd, const char *match, int64_t id);
int64_t timerd_pause(struct timerd *timerd, const char *match, int64_t id);
int64_t timerd_resume(struct timerd *timerd, const char *match, int64_t id);

/* As timerd_resume(), but drops the dates that passed in the pause, even with "missed": "all". */
int64_t timerd_resume_skipping(struct timerd *timerd, const char *match, int64_t id);

enum timerd_subscribe_flags {
    TIMERD_WITH_CHANGES = 1, /* TIMERD_EVENT_CHANGED too */
    TIMERD_WITH_RUNS = 2     /* TIMERD_EVENT_SKIPPED too, and the starts and ends of runs */
};

/* Asks for the firings of a name or pattern (NULL for all). Returns the subscription's number. */
int64_t timerd_subscribe(struct timerd *timerd, const char *match, unsigned flags);

/* Keeps up to `prefetch` jobs of a queue assigned here; 0 stops. Returns how many are waiting. */
int64_t timerd_take(struct timerd *timerd, const char *queue, int prefetch);

/* The same, with a promise: the program begins a job only once timerd_touch() has returned 1 for
 * it. An attempt that is lost then counts as failed if it had begun, and costs nothing if it had
 * not. */
int64_t timerd_take_confirming(struct timerd *timerd, const char *queue, int prefetch);

/* Say that a job is done, has failed, or needs its lease started again. `result_json` may be NULL.
 * Each returns 1, or 0 if the job is no longer assigned. */
int64_t timerd_ack(struct timerd *timerd, const char *job, const char *result_json);
int64_t timerd_retry(struct timerd *timerd, const char *job, const char *result_json);
int64_t timerd_touch(struct timerd *timerd, const char *job);

/* Likewise: gives a job up, whatever attempts are left; or hands it back for `after_ns` from now,
 * using no attempt. */
int64_t timerd_fail(struct timerd *timerd, const char *job, const char *result_json);
int64_t timerd_release(struct timerd *timerd, const char *job, int64_t after_ns);

/* Likewise: declines a job, whose occurrence is then skipped. */
int64_t timerd_skip(struct timerd *timerd, const char *job, const char *result_json);

/* The settings of a queue. Zero it and set `size`, as TIMERD_QUEUE() does. 0 leaves a setting as it
 * is, and TIMERD_ZERO removes it. */
struct timerd_queue {
    size_t size; /* sizeof(struct timerd_queue) */
    const char *name;
    int64_t concurrency;
    int64_t rate;
    int64_t per_ns;
    int64_t burst;
    int64_t key_concurrency;
};

#define TIMERD_QUEUE(...) ((struct timerd_queue){.size = sizeof(struct timerd_queue), __VA_ARGS__})

/* Each returns how many jobs are waiting. A pause ends by itself after `for_ns`, unless that is 0.
 */
int64_t timerd_queue_set(struct timerd *timerd, const struct timerd_queue *queue);
int64_t timerd_queue_pause(struct timerd *timerd, const char *queue, int64_t for_ns);
int64_t timerd_queue_resume(struct timerd *timerd, const char *queue);

/* Calls any method and returns 0. `params_json` and `result_json` may be NULL. The result is the
 * daemon's own text, valid until the next request on the connection has been made. */
int64_t timerd_call(struct timerd *timerd, const char *method, const char *params_json,
                    const char **result_json);

/* ---- Events ---- */

enum timerd_event_type {
    TIMERD_EVENT_OTHER = 0,       /* any other notification: see `method` */
    TIMERD_EVENT_FIRED = 1,       /* timer.fired */
    TIMERD_EVENT_CHANGED = 2,     /* timer.changed */
    TIMERD_EVENT_JOB = 3,         /* job.assigned */
    TIMERD_EVENT_DROPPED = 4,     /* events.dropped */
    TIMERD_EVENT_REPLY = 5,       /* the answer to a request that did not wait */
    TIMERD_EVENT_REVOKED = 6,     /* job.revoked */
    TIMERD_EVENT_AWAY = 7,        /* the daemon was lost: see timerd_use_reconnect() */
    TIMERD_EVENT_RECONNECTED = 8, /* it is back, and all has been restored */
    TIMERD_EVENT_SKIPPED = 9      /* job.skipped */
};

/* Only the library makes these, and later versions add members at the end. Members are named as in
 * the protocol; those that do not apply are 0 or NULL. */
struct timerd_event {
    int32_t type;       /* an `enum timerd_event_type` */
    int32_t status;     /* of a reply: an `enum timerd_status` */
    const char *method; /* of a notification */
    const char *json;   /* the whole params, result or error, in the daemon's own text */
    const char *name;
    const char *payload; /* if it is a string with no NUL in it */
    const char *payload_json;
    const char *clock;
    const char *change;
    const char *queue;
    const char *job;
    const char *message; /* of a reply that is an error */
    int64_t request;     /* of a reply: the number that its request returned */
    int64_t id;          /* also of a reply whose result has one */
    int64_t count;       /* likewise */
    int64_t seq;
    int64_t skipped;
    int64_t serial;
    int64_t frame;
    int64_t attempt;
    int64_t due_ns;
    int64_t late_ns;
    int64_t time_ns;
    int64_t lease_ns;
    int32_t last;           /* non-zero for a timer's last firing */
    int32_t complete;       /* of a reconnection: 0 if firings may be missing */
    const char *reason;     /* of a revocation or a skip */
    const char *key;        /* of a job */
    const char *cause_name; /* of a follower: the timer whose success this follows */
    int64_t cause_seq;
};

/* Writes what is queued and reads the next event, waiting up to `timeout_ms`: 0 never blocks, and
 * -1 is for ever. Returns 1, or 0 if the time ran out or a signal handler ran. The event and its
 * strings are valid until the next timerd_next() on the connection. */
int timerd_next(struct timerd *timerd, int timeout_ms, const struct timerd_event **event);

/* ---- In an event loop ----
 * Poll timerd_fd() for timerd_poll_events(), asking for both anew before each poll: with
 * timerd_use_reconnect(), the descriptor is replaced, perhaps under the same number. When it is
 * ready, call timerd_next() with no timeout until that returns 0. */

int timerd_fd(const struct timerd *timerd);

/* POLLIN, with POLLOUT while requests wait to be written or events wait to be read. */
short timerd_poll_events(const struct timerd *timerd);

/* Makes a request without blocking, and returns its number: 1 for the connection's first request of
 * any kind, and so on. Its reply comes as an event. What the socket cannot take yet is queued. */
int64_t timerd_send(struct timerd *timerd, const char *method, const char *params_json);

/* While `async` is non-zero, every call under "Requests" acts as timerd_send() does: it returns the
 * request's number at once, and stores 0 or NULL as its id or result. */
void timerd_use_async(struct timerd *timerd, int async);

#ifdef __cplusplus
}
#endif

#endif
