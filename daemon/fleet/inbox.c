#include "daemon/fleet/inbox.h"

#include <stdlib.h>

#include "daemon/rpc/session.h"
#include "proto/command_payload.h"

#define EAGER_MICROSECONDS 5000
#define EAGER_TIME SECOND

enum phase {
    PHASE_IDLE,
    PHASE_FETCHING,
    PHASE_APPLYING,
    PHASE_SAVING,
};

struct inbox {
    struct election *election;
    struct service *service;
    struct receipts *receipts;
    struct event *next_look;
    nanos eager_until;
    enum phase phase;
    uint64_t ticket; /* of the latest receipt */

    PGresult *rows;
    int row;        /* the one that is being applied */
    bool is_halted; /* saving fails, so this row and the rest are left for a later fetch */
    struct buffer lines;
    size_t lines_read;
};

static int64_t integer_of(const struct inbox *inbox, enum request_column column)
{
    return strtoll(PQgetvalue(inbox->rows, inbox->row, (int)column), NULL, 10);
}

/* -1 unless it was given. */
static int find_argument(const struct arguments *arguments, const char *name)
{
    for (uint64_t left = arguments->given; left; left &= left - 1)
        if (strcmp(argument_name(arguments, __builtin_ctzll(left)), name) == 0)
            return __builtin_ctzll(left);
    return -1;
}

static struct text text_argument(const struct arguments *arguments, const char *name)
{
    const int index = find_argument(arguments, name);
    return index < 0 ? (struct text){0} : argument_text(arguments, index);
}

static bool touches_command(const struct call *call, const struct arguments *arguments)
{
    const struct timer *timer = table_find(&call->space->timers, text_argument(arguments, "name"));
    const struct timer_spec old = timer ? timer_spec_of(timer) : (struct timer_spec){0};
    const struct text queues[] = {old.queue, old.failure_queue, text_argument(arguments, "queue"),
                                  text_argument(arguments, "failure_queue")};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        if (queues[i].bytes && command_payload_is_for_queue(queues[i]))
            return true;
    return false;
}

/* A pattern is worked through in many steps, which might be saved by different commits. */
static bool admit(void *context, struct call *call, const struct arguments *arguments)
{
    const struct inbox *inbox = context;
    const int lifetime = find_argument(arguments, "lifetime");
    if (inbox->is_halted)
        return REFUSE(&call->fault, FAULT_STORE_UNAVAILABLE, NULL, "an earlier request must wait");
    if (!text_argument(arguments, "name").bytes)
        return REFUSE_PARAM(&call->fault, "name", "a request in SQL must give one timer's name");
    if (lifetime >= 0 && argument_number(arguments, lifetime) != LIFETIME_DURABLE)
        return REFUSE_PARAM(&call->fault, "lifetime", "a timer that is set in SQL must be durable");
    if (touches_command(call, arguments))
        return REFUSE(&call->fault, FAULT_DENIED, NULL,
                      "a request in SQL cannot set, change or remove a command");
    call->space->request_age = nanos_max(
        core_now(call->space->core, KERNEL_REALTIME) - integer_of(inbox, REQUEST_MADE), 0);
    return true;
}

static void conclude(void *context, struct call *call, const struct fault *refusal)
{
    struct inbox *inbox = context;
    call->space->request_age = 0;
    inbox->is_halted |= refusal && refusal->kind == FAULT_STORE_UNAVAILABLE;
    if (inbox->is_halted)
        return;
    inbox->ticket = call->space->core->unsaved.ticket;
    receipts_add(inbox->receipts, integer_of(inbox, REQUEST_ID), inbox->ticket, refusal);
    inbox->row++;
}

static ssize_t read_lines(void *context, char *bytes, size_t size)
{
    struct inbox *inbox = context;
    const size_t left = inbox->lines.length - inbox->lines_read;
    const size_t count = left < size ? left : size;
    memcpy(bytes, inbox->lines.bytes + inbox->lines_read, count);
    inbox->lines_read += count;
    return count > 0 ? (ssize_t)count : TRANSPORT_GONE;
}

/* Only a request that cannot be read at all is answered, and `conclude` has had that error. */
static ssize_t drop_replies(void *context, const struct iovec *vectors, int count)
{
    (void)context;
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += vectors[i].iov_len;
    return (ssize_t)total;
}

static void end_batch(void *context)
{
    struct inbox *inbox = context;
    PQclear(inbox->rows);
    inbox->rows = NULL;
    buffer_free(&inbox->lines);
    inbox->phase = PHASE_SAVING;
    service_want_ticket(inbox->service, inbox->ticket);
    /* The commit may be over already, and then nothing else would end the loop's wait. */
    event_active(inbox->next_look, EV_TIMEOUT, 0);
}

static void begin_batch(struct inbox *inbox, PGresult *rows)
{
    static const struct transport transport = {read_lines, drop_replies, end_batch};
    static const struct overseer overseer = {admit, conclude};
    inbox->rows = rows;
    inbox->row = 0;
    inbox->is_halted = false;
    inbox->lines_read = 0;
    for (int row = 0; row < PQntuples(rows); row++)
        buffer_printf(&inbox->lines, "{\"jsonrpc\":\"2.0\",\"method\":\"%s\",\"params\":%s}\n",
                      PQgetvalue(rows, row, REQUEST_METHOD), PQgetvalue(rows, row, REQUEST_PARAMS));
    struct fault fault;
    struct session *session = inbox->lines.failed ? NULL
                                                  : session_open(inbox->service, &(struct peer){0},
                                                                 &transport, inbox, &fault);
    inbox->phase = PHASE_APPLYING;
    if (session)
        session->overseer = &overseer;
    else
        end_batch(inbox);
}

void inbox_look(struct inbox *inbox)
{
    if (inbox->phase != PHASE_IDLE || inbox->service->is_stopping)
        return;
    inbox->phase = PHASE_FETCHING;
    election_ask_for_requests(inbox->election);
}

void inbox_pass(struct inbox *inbox)
{
    PGresult *rows =
        inbox->phase == PHASE_FETCHING ? election_take_requests(inbox->election) : NULL;
    const nanos now = service_pace(inbox->service);
    const bool is_saved = inbox->phase == PHASE_SAVING &&
                          inbox->service->options.core->unsaved.saved_ticket >= inbox->ticket;
    if (rows && PQntuples(rows) > 0) {
        begin_batch(inbox, rows);
    } else if (rows || is_saved) {
        PQclear(rows);
        inbox->phase = PHASE_IDLE;
        if (is_saved && inbox->row > 0)
            inbox->eager_until = now + EAGER_TIME;
        /* Requests gather meanwhile, so that the database gets a few large commits. */
        if (is_saved && inbox->row == MOST_REQUESTS)
            inbox_look(inbox);
        else if (now < inbox->eager_until)
            event_add(inbox->next_look, &(struct timeval){.tv_usec = EAGER_MICROSECONDS});
    }
}

static void on_next_look(evutil_socket_t descriptor, short what, void *inbox)
{
    (void)descriptor;
    (void)what;
    inbox_look(inbox);
}

struct inbox *inbox_new(struct event_base *base, struct election *election, struct service *service,
                        struct receipts *receipts)
{
    struct inbox *inbox = malloc(sizeof *inbox);
    struct event *next_look = inbox ? evtimer_new(base, on_next_look, inbox) : NULL;
    if (!next_look) {
        free(inbox);
        return NULL;
    }
    *inbox = (struct inbox){election, service, receipts, next_look, .phase = PHASE_IDLE};
    return inbox;
}

void inbox_free(struct inbox *inbox)
{
    if (inbox)
        event_free(inbox->next_look);
    free(inbox);
}
