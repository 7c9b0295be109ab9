/* What the library's files share. */
#pragma once

#include "client/lib/timerd.h"
#include "proto/buffer.h"
#include "proto/fault.h"
#include "proto/lines.h"
#include "proto/nanos.h"

struct timerd {
    int fd;
    int timeout_ms;
    bool async;
    bool closed_for_writing;
    const char *lost; /* why nothing more can be read; NULL while it can */

    int64_t requests; /* made so far */
    int64_t replies;  /* read from the socket so far */
    struct buffer params;
    struct buffer output;
    size_t written; /* of `output` */

    struct lines input;
    struct buffer held; /* messages that came during a call: each a `struct held`, then its line */
    size_t held_start;

    struct buffer result;
    struct timerd_event event;
    struct buffer event_strings;
    struct fault error;
};

/* One line from the daemon, taken apart. */
struct incoming {
    struct text line;
    struct text method; /* quoted; absent in a reply */
    struct text body;   /* the params, result or error */
    bool is_error;
    int64_t request; /* 0 in a notification */
};

/* status.c: records why a call failed, and returns `status`. */
__attribute__((format(printf, 4, 5))) int status_fail(struct timerd *timerd, int status,
                                                      const char *param, const char *format, ...);
int status_no_memory(struct timerd *timerd);

/* The status that a JSON-RPC error object stands for; the second also records it. */
int status_of_error(struct text error);
int status_fail_with(struct timerd *timerd, struct text error);

/* connection.c: writes as much of `output` as the socket takes now. */
void connection_flush(struct timerd *timerd);

/* Waits for the reply to `request`, holding back what comes before it. */
int connection_await(struct timerd *timerd, int64_t request, struct incoming *reply);

/* incoming.c: false if the line is no JSON-RPC reply or notification. Leaves `request` 0. */
bool incoming_parse(struct text line, struct incoming *incoming);

/* Fills `timerd->event`; false if out of memory. */
bool incoming_to_event(struct timerd *timerd, const struct incoming *incoming);

/* request.c: builds the params of a typed call. The first failure sticks, and is returned by
 * request_finish(). */
struct request {
    struct timerd *timerd;
    int status;
};

struct request request_start(struct timerd *timerd);

/* Each leaves out a value that is NULL. */
void request_string(struct request *request, const char *key, const char *value);
void request_json(struct request *request, const char *key, const char *value);

void request_integer(struct request *request, const char *key, int64_t value);
void request_seconds(struct request *request, const char *key, nanos value);

/* Makes the call. `result` stays absent unless a reply was waited for and is no error. */
int64_t request_finish(struct request *request, const char *method, struct text *result);
