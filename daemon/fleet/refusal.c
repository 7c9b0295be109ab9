#include "daemon/fleet/refusal.h"

#include <event2/event.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/rpc/wire/encode.h"
#include "daemon/rpc/wire/request.h"
#include "proto/lines.h"
#include "proto/protocol.h"

/* The errors for this much input fit in a socket's buffer. */
#define READ_BYTES (8 * KIB)

struct refusal {
    struct list link;
    int client;
    struct event *event;
    struct fault fault;
};

static void add_error(struct buffer *out, struct text id, const struct fault *fault)
{
    encode_reply_head(out, id);
    encode_error(out, fault);
}

static bool has_id(struct request *request)
{
    struct fault unused;
    bool wants_reply;
    request_check(request, &wants_reply, &unused);
    return request->id.bytes != NULL;
}

static void answer_line(struct buffer *out, struct text line, const struct fault *fault)
{
    struct request request;
    struct scanner scanner = scanner_of(line);
    struct scanner batch = scanner;
    const bool is_batch = scan_open(&batch, '[');
    const size_t start = out->length;
    if (!is_batch && request_read(&request, &scanner) && has_id(&request))
        add_error(out, request.id, fault);
    while (is_batch && scan_element(&batch) && request_read(&request, &batch)) {
        if (has_id(&request)) {
            buffer_add_byte(out, out->length == start ? '[' : ',');
            add_error(out, request.id, fault);
        }
    }
    if (out->length > start)
        buffer_add(out, is_batch ? TEXT("]\n") : TEXT("\n"));
}

static void answer(int client, const struct fault *fault)
{
    struct lines input = {.limit = READ_BYTES};
    struct buffer out = {0};
    char *room = lines_room(&input, READ_BYTES);
    const ssize_t count = room ? recv(client, room, READ_BYTES, 0) : 0;
    lines_add(&input, count > 0 ? (size_t)count : 0);
    for (struct text line; lines_next(&input, &line) == LINE_READY;)
        answer_line(&out, line, fault);
    if (out.length == 0) {
        add_error(&out, (struct text){0}, fault);
        buffer_add_byte(&out, '\n');
    }
    if (!out.failed)
        send(client, out.bytes, out.length, MSG_NOSIGNAL);
    buffer_free(&out);
    lines_free(&input);
    close(client);
}

static void finish(evutil_socket_t client, short what, void *context)
{
    (void)what;
    struct refusal *refusal = context;
    list_remove(&refusal->link);
    event_free(refusal->event);
    answer(client, &refusal->fault);
    free(refusal);
}

void refusal_start(struct list *refusals, struct event_base *base, int client,
                   const struct fault *fault)
{
    static const struct timeval patience = {.tv_sec = 1};
    struct refusal *refusal = malloc(sizeof *refusal);
    struct event *event = refusal ? event_new(base, client, EV_READ, finish, refusal) : NULL;
    if (!event) {
        free(refusal);
        answer(client, fault);
        return;
    }
    *refusal = (struct refusal){.client = client, .event = event, .fault = *fault};
    list_init(&refusal->link);
    list_append(refusals, &refusal->link);
    if (event_add(event, &patience) < 0)
        finish(client, 0, refusal);
}

void refusal_finish_all(struct list *refusals)
{
    while (!list_is_empty(refusals)) {
        struct refusal *refusal = CONTAINER_OF(list_take_first(refusals), struct refusal, link);
        finish(refusal->client, 0, refusal);
    }
}
