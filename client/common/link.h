/* timerctl's link to the daemon: finding it, calling it, and coming back after its restart. */
#pragma once

#include <limits.h>
#include <poll.h>

#include "client/common/json.h"
#include "client/lib/timerd.h"

#define FLEET_SOCKET_FOLDER "/run/timerd/fleet/"

/* What the user said of which daemon to use, and whose timers. Any of it may be left out. */
struct link_choice {
    const char *socket;
    const char *fleet;
    bool system;
    bool user;
    const char *namespace; /* "user:NAME" or "group:NAME" */
    bool json;
    bool names_zone; /* so a refused zone is not the fault of $TZ */
};

struct link {
    struct timerd *connection; /* NULL until the first call */
    struct timerd *timerd;     /* the same, but NULL while the daemon is away */
    struct link_choice choice;
    char path[PATH_MAX];
    const char *namespace_key; /* "uid" or "gid"; NULL for the caller's own */
    int64_t namespace_id;
    struct phrase label; /* the namespace, if it is one of several that are shown; else "" */
    bool json;

    /* For a command to set. */
    bool reconnects; /* once it has been reached, losing the daemon is no failure */
    bool resumes; /* subscriptions are then restored, and TIMERD_EVENT_RECONNECTED is passed on */
    bool quiet;   /* says nothing of that, nor of refusals */
    const char *expected; /* says nothing of a refusal that blames this param; may be NULL */
    bool must_trust;      /* only a daemon that root or the caller runs will do */
    nanos deadline;       /* on CLOCK_MONOTONIC, for every call and wait; NEVER at first */
    nanos awaited_until;  /* the same, for a daemon that is not there at first; 0 not to wait */
    int wake_fd;          /* ends link_next()'s wait when it is readable; -1 at first */

    struct buffer timer; /* of the latest link_get() */
    enum status listed;  /* how the latest FOR_EACH_LISTED ended */
    bool was_connected;
    bool is_reconnecting; /* libtimerd has been told to */
};

/* Works out the socket and the namespace. Does not connect yet. */
enum status link_start(struct link *link, struct link_choice choice);
void link_end(struct link *link);

/* As --namespace takes it, or "fleet:NAME". */
struct phrase link_namespace(const struct link *link);

/* Connects unless it has already, and complains if it cannot. */
enum status link_connect(struct link *link);

/* With `reconnects`: waits until a daemon that was lost is back. False if it never will be. */
bool link_await_return(struct link *link);

/* Calls a method, connecting first if need be, and complains of any failure. `params` and `result`
 * may be NULL. The result is valid until the next call. */
enum status link_call(struct link *link, const char *method, const char *params,
                      struct text *result);

/* The same, each with one difference. The first prints the result under --json, and the second
 * complains of nothing. To the third an absent timer is no failure: it leaves the result absent. */
enum status link_request(struct link *link, const char *method, const char *params,
                         struct text *result);
enum status link_try(struct link *link, const char *method, const char *params,
                     struct text *result);
enum status link_find(struct link *link, const char *method, const char *params,
                      struct text *result);

/* Prints a line for people, and nothing under --json. */
#define link_say(link, ...) ((link)->json ? (void)0 : say(__VA_ARGS__))

/* Finds a timer, which outlasts other calls until the next link_get(). `id` may be 0. */
enum status link_get(struct link *link, const char *name, int64_t id, struct text *timer);

/* Loops over the array `key` in all pages of a listing method, and leaves the status in `listed`.
 * The body must make no call. */
#define FOR_EACH_LISTED(item, link, method, key, filters)                                          \
    for (AUTO(pages) item##_pages = pages_of(link, method, key, filters); item##_pages.asker;      \
         item##_pages.asker = NULL)                                                                \
        for (struct text item; pages_next(&item##_pages, &(item));)
#define FOR_EACH_TIMER(timer, link, ...)                                                           \
    FOR_EACH_LISTED (timer, link, "timer.list", "timers", OBJECT(__VA_ARGS__))

struct pages {
    struct link *asker;
    const char *method;
    const char *array;
    struct buffer params;
    size_t filters_length;
    struct text page; /* absent before the first */
    struct scanner items;
};

struct pages pages_of(struct link *link, const char *method, const char *key, const char *filters);
bool pages_next(struct pages *pages, struct text *item);
void pages_free(struct pages *pages);

/* The same loop as a call. `params` holds the filters, and is freed. */
enum status link_list(struct link *link, const char *method, struct buffer *params, const char *key,
                      void (*visit)(struct text item, void *context), void *context);

/* Turns what a library call returned into an exit status, and complains of a failure. If the daemon
 * has gone, `timerd` becomes NULL and the status is STATUS_NO_DAEMON. */
enum status link_check(struct link *link, int64_t returned);

/* The exit status for one of the library's. */
enum status status_for(int64_t returned);

/* Never waits: takes an event if there is one, and otherwise leaves `*event` NULL. With
 * `reconnects`, it is STATUS_NO_DAEMON once for each loss, requests in doubt get no reply, and
 * `timerd` is set again when the daemon is back. Any other failure is for good. */
enum status link_take(struct link *link, const struct timerd_event **event);

/* What to poll before link_take(), also while the daemon is away. Ask anew each time. */
struct pollfd link_watched(const struct link *link);

/* Waits for an event until `wake` (CLOCK_MONOTONIC, or NEVER), which leaves `*event` NULL. So does
 * a signal, or coming back to a daemon that was away: it is then STATUS_DONE with `timerd` set
 * again. It is STATUS_NO_DAEMON while the daemon is away, and calls output_lose_reader() if
 * standard output has no reader. */
enum status link_next(struct link *link, nanos wake, const struct timerd_event **event);
