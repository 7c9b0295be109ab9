#include "daemon/fleet/refusal.h"

#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/rpc/wire/encode.h"
#include "daemon/server/connection.h"
#include "proto/lines.h"
#include "proto/protocol.h"
#include "proto/scan.h"

/* The errors for this much input fit in a socket's buffer. */
#define READ_BYTES (8 * KIB)

struct refusal {
    struct refusals *refusals;
    struct list link;
    int client;
    struct event *event;
    struct lines input;
};

static void add_error(struct buffer *out, struct text id, const struct fault *fault)
{
    encode_reply_head(out, id);
    encode_error(out, fault);
}

static struct text id_of(struct text request)
{
    return scan_type_of(request) == SCAN_OBJECT ? scan_find(request, "id") : (struct text){0};
}

static void answer_batch(struct buffer *out, struct scanner *batch, const struct fault *fault)
{
    const size_t start = out->length;
    while (scan_element(batch)) {
        const struct text id = id_of(scan_value(batch));
        if (id.bytes) {
            buffer_add_byte(out, out->length == start ? '[' : ',');
            add_error(out, id, fault);
        }
    }
    if (out->length > start)
        buffer_add(out, TEXT("]\n"));
}

static void answer_line(struct buffer *out, struct text line, const struct fault *fault)
{
    struct scanner scanner = scanner_of(line);
    const bool is_sound = line.bytes && scan_is_flawless(line);
    if (is_sound && scan_open(&scanner, '[')) {
        answer_batch(out, &scanner, fault);
        return;
    }
    scanner = scanner_of(line);
    const struct text id = is_sound ? id_of(scan_value(&scanner)) : (struct text){0};
    if (id.bytes || !is_sound) {
        add_error(out, id, fault);
        buffer_add_byte(out, '\n');
    }
}

/* False once it should be closed, as a client that does not read its errors is. */
static bool answer(struct refusal *refusal)
{
    char *room = lines_room(&refusal->input, READ_BYTES);
    const ssize_t count = room ? recv(refusal->client, room, READ_BYTES, 0) : 0;
    if (count < 0)
        return errno == EAGAIN;
    lines_add(&refusal->input, (size_t)count);
    if (count == 0)
        lines_end(&refusal->input);
    struct buffer out = {0};
    enum line_status status;
    for (struct text line; (status = lines_next(&refusal->input, &line)) != LINE_NONE;)
        answer_line(&out, status == LINE_READY ? line : (struct text){0},
                    &refusal->refusals->fault);
    const bool goes_on = out.length == 0 || (!out.failed &&
                                             send(refusal->client, out.bytes, out.length,
                                                  MSG_NOSIGNAL) == (ssize_t)out.length &&
                                             refusal->refusals->is_lasting);
    buffer_free(&out);
    return goes_on && count > 0;
}

static void finish(struct refusal *refusal)
{
    list_remove(&refusal->link);
    refusal->refusals->count--;
    event_free(refusal->event);
    lines_free(&refusal->input);
    close(refusal->client);
    free(refusal);
}

static void on_readable(evutil_socket_t client, short what, void *refusal)
{
    (void)client;
    (void)what;
    if (!answer(refusal))
        finish(refusal);
}

void refusal_start(struct refusals *refusals, int client)
{
    struct refusal *refusal = malloc(sizeof *refusal);
    struct event *event =
        refusal ? event_new(refusals->base, client, EV_READ | EV_PERSIST, on_readable, refusal)
                : NULL;
    if (!event) {
        free(refusal);
        connection_refuse(client, &refusals->fault);
        return;
    }
    *refusal = (struct refusal){
        .refusals = refusals, .client = client, .event = event, .input.limit = LIMIT_LINE_BYTES};
    list_init(&refusal->link);
    list_append(&refusals->all, &refusal->link);
    refusals->count++;
    if (event_add(event, NULL) < 0)
        finish(refusal);
}

void refusal_finish_all(struct refusals *refusals)
{
    while (!list_is_empty(&refusals->all)) {
        struct refusal *refusal =
            CONTAINER_OF(list_take_first(&refusals->all), struct refusal, link);
        answer(refusal);
        finish(refusal);
    }
}
