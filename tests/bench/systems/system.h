/* timerd and its peers behind one interface, so that each work is written once for all. */
#pragma once

#include "tests/bench/link.h"
#include "tests/bench/trial.h"

/* Every name is "bench/" and ten digits; or, with a group for each, the digits and "/bench". */
#define NAME_PREFIX "bench/"
#define NAME_DIGITS 10
#define NAME_BYTES 16

/* Timers that are meant to be heard are numbered from here, so that patterns tell them apart. */
#define FIRST_HEARD UINT64_C(9000000000)
#define HEARD_PATTERN NAME_PREFIX "9*"
#define WAITING_PATTERN NAME_PREFIX "0*"

#define PAYLOAD_20 "0123456789abcdefghij"
#define PAYLOAD PAYLOAD_20 PAYLOAD_20 PAYLOAD_20 PAYLOAD_20 PAYLOAD_20

/* Jobs that a worker holds at once. More make beanstalkd no faster, and some hundreds would fill
 * the socket both ways, since it writes each reply on its own. */
#define PREFETCH 32

/* One timer to set. */
struct order {
    uint64_t place;  /* among the requests that are sent together */
    uint64_t number; /* in its name */
    nanos after;     /* beanstalkd takes only the whole seconds */
    nanos at;        /* instead, unless 0: Unix time in whole milliseconds */
};

enum work_news {
    NEWS_NONE,
    NEWS_TAKEN,
    NEWS_ACKED,
};

/* A member is NULL if no work asks it of that system. Those given a line fail on a wrong one. */
struct system {
    /* Becomes the server, on the trial's socket and folder. */
    void (*serve)(const struct trial *trial);

    void (*write_set)(struct buffer *out, const struct trial *trial, struct order order);
    void (*check_set)(struct link *link, struct text line, uint64_t place, bool replaces);

    /* How many timers it holds; waits until it has loaded them. */
    uint64_t (*count)(struct link *link);

    /* Writes out what it holds, for a system that does not when it stops. */
    void (*save)(struct link *link);

    /* Makes this the connection that hears firings. */
    void (*listen)(struct link *link);

    /* True, with the timer's number, if the line completes a firing. May add to the output. */
    bool (*read_firing)(struct link *link, struct text line, uint64_t *number);

    /* How many jobs are ready for a worker. */
    uint64_t (*count_ready)(struct link *link);

    /* Adds to the output what makes this a worker for `count` jobs. */
    void (*take)(struct link *link, uint64_t count);

    /* Says what the line means to a worker. On a job, gives its number and adds the ack. */
    enum work_news (*read_work)(struct link *link, struct text line, uint64_t *number);
};

extern const struct system timerd;
extern const struct system redis_zadd; /* a sorted set of deadlines */
extern const struct system redis_keys; /* keys that expire */
extern const struct system beanstalkd;
extern const struct system relay; /* the floor */

void name_write(struct buffer *out, uint64_t number, bool group_each);

/* The number in the name that `text` must start with. */
uint64_t name_read(struct text text);

/* Adds a request for timerd to the output. `params` is a format for the inside of the object. */
__attribute__((format(printf, 3, 4))) void timerd_write(struct link *link, const char *method,
                                                        const char *params, ...);

/* Sends the output, and gives what follows "result": in the next line. */
struct text timerd_result(struct link *link);

/* The number of the timer whose firing the line must be, which must stand for one occurrence. */
uint64_t timerd_firing(struct text line);
