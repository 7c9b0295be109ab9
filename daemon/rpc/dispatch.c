/* A session does one thing in each step: it reads, parses a piece of a long line, starts a request,
 * or carries on with one that has set `call.step`.
 *
 * A request ends in two stages. end_reply finishes the reply's text and makes the session its
 * tenant's `answering`. The turn then sends the events that the request caused, and only after
 * those calls dispatch_send_reply. So no reply overtakes a notification that came before it. */
#include "daemon/rpc/dispatch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "daemon/core/state/owner.h"
#include "daemon/rpc/account.h"
#include "daemon/rpc/input.h"
#include "daemon/rpc/output.h"
#include "daemon/rpc/ownership.h"
#include "daemon/rpc/tenant.h"
#include "daemon/rpc/wire/parser.h"

/* Enough to clear up after an ordinary client before anyone can look. */
#define PROMPT_CLEARING_STEPS 4096

#define KEPT_REPLY_BYTES (2 * KIB)
#define KEPT_LINE_BYTES (30 * KIB)

static void rest(struct session *session)
{
    list_remove(&session->runnable);
}

/* The line counts as buffered, and keeps any overdraft, until all that it asks for is answered. */
static void end_line(struct session *session)
{
    if (session->line.length > KEPT_LINE_BYTES)
        lines_trim(&session->input);
    session->line = (struct text){0};
    session_give_up_overdraft(session);
}

static void begin_reply(struct session *session, struct text id, bool wants_reply)
{
    struct buffer *out = &session->call.out;
    session->wants_reply = wants_reply;
    session->call.method = NULL;
    encode_reply_head(out, id);
    session->reply = (struct reply){.head_length = out->length};
    EMIT(out, ",\"result\":");
}

static void end_reply(struct session *session, bool is_refused)
{
    struct call *call = &session->call;
    if (session->overseer)
        session->overseer->conclude(session->context, call, is_refused ? &call->fault : NULL);
    if (is_refused) {
        call->out.length = session->reply.head_length;
        encode_error(&call->out, &call->fault);
        /* An error stays what it is, whether or not the commit that it waits for fails. */
        session->reply.head_length = 0;
    } else {
        EMIT(&call->out, "}");
        if (call->method->stands_unsaved)
            session->reply.head_length = 0;
    }
    if (session->stage != SESSION_IN_BATCH)
        EMIT(&call->out, "\n");
    call->step = NULL;
    if (call->owned) {
        free(call->owned);
        call->owned = NULL;
    }
    session->tenant->answering = session;
}

/* Takes stock after a handler or one of its steps. */
static void note(struct session *session, enum call_status status)
{
    const uint64_t awaited = session->call.space->awaited_ticket;
    const bool is_held =
        session->call.method->is_held || session->call.service->options.holds_events;
    session->tenant->audit.actor = session;
    ownership_record(session->tenant);
    if (is_held && awaited > session->reply.ticket)
        session->reply.ticket = awaited;
    if (status == CALL_REFUSED || status == CALL_ANSWERED)
        end_reply(session, status == CALL_REFUSED);
    else if (status == CALL_IS_PARKED)
        rest(session);
}

static bool check_batch_limits(const struct session *session, struct fault *fault)
{
    if (session->stage != SESSION_IN_BATCH)
        return true;
    if (session->batch_requests > LIMIT_BATCH_REQUESTS)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "a batch can hold at most %d requests; send the rest in another",
                      LIMIT_BATCH_REQUESTS);
    if (session->batch_bytes >= LIMIT_BATCH_REPLY_BYTES)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "this batch's replies have reached %zu MiB; send the rest in another",
                      LIMIT_BATCH_REPLY_BYTES / MIB);
    if (account_overdraws_daemon(session->account, session->batch_bytes))
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "the daemon has no memory for more of this batch's replies; send the rest in "
                      "another");
    return true;
}

/* Whether a request may go ahead. `method` is NULL if there is none by its name. */
static bool admit(struct session *session, const struct request *request,
                  const struct method *method)
{
    struct fault *fault = &session->call.fault;
    if (!check_batch_limits(session, fault))
        return false;
    if (session->is_denied && !(method && method->chooses_namespace))
        return REFUSE(fault, FAULT_DENIED, NULL,
                      "namespace.use was refused on this connection; no other call is taken until "
                      "one succeeds");
    if (!method) {
        method_refuse_unknown(request->method, fault);
        return false;
    }
    const struct space *space = session->call.space;
    if (space->is_held && session->peer.uid != 0 && !method->is_open_while_held)
        return REFUSE(
            fault, FAULT_DENIED, NULL,
            "this uid belonged to another account, whose timers are held; ask root to run "
            "`timerctl --namespace user:%" PRIu32 " release`, with --discard to remove them",
            space->key.id);
    session->call.method = method;
    session->has_called |= !method->chooses_namespace;
    struct arguments *arguments = &session->call.service->arguments;
    return arguments_decode(arguments, method, request, fault) &&
           (!session->overseer ||
            session->overseer->admit(session->context, &session->call, arguments));
}

/* Among a million timers, a name's bucket takes as long to come from memory as the rest of the
 * request takes to decode. A wrong guess here only wastes the fetch. */
static struct table_key prefetch_name(const struct table *timers, const struct request *request)
{
    for (size_t i = 0; i < request->member_count && i < MOST_MEMBERS; i++) {
        const struct text value = request->members[i].value;
        if (!text_equal(request->members[i].key, TEXT("\"name\"")) || value.length <= 2)
            continue;
        const struct table_key key =
            table_key(timers, (struct text){value.bytes + 1, value.length - 2});
        table_prefetch(timers, key.hash);
        return key;
    }
    return (struct table_key){0};
}

/* `value` is the JSON text of a request's `method`. Requests mostly come in runs of one kind. */
static const struct method *find_method(struct service *service, struct text value)
{
    const struct method *last = service->last_method;
    if (!last || value.length < 2 || value.bytes[0] != '"' ||
        !text_equal(last->name, (struct text){value.bytes + 1, value.length - 2}))
        service->last_method = method_find(value);
    return service->last_method;
}

static void start_request(struct session *session, struct request *request)
{
    struct call *call = &session->call;
    call->guessed_name = prefetch_name(&call->space->timers, request);
    owner_note_request(call->owner);
    bool wants_reply;
    const bool is_valid = request_check(request, &wants_reply, &call->fault);
    const struct method *method = find_method(call->service, request->method);
    /* Until it has succeeded, so that what is pipelined after it cannot land in the wrong place. */
    if (method && method->chooses_namespace)
        session->is_denied = true;
    begin_reply(session, request->id, wants_reply);
    call->space->awaited_ticket = 0;
    /* With no memory to answer in, it is better that nothing happens. */
    if (call->out.failed || !is_valid || !admit(session, request, method)) {
        end_reply(session, true);
        return;
    }
    note(session, session->call.method->handle(call, &call->service->arguments));
}

static void begin_parsing(struct session *session, const char *element)
{
    session->parser = parser_new(session->line, element);
    session->is_broken |= !session->parser;
}

static void continue_parsing(struct session *session)
{
    struct parser *parser = session->parser;
    const char *from = parser->at;
    const bool goes_on = parser_step(parser);
    session->call.service->effort += (size_t)(parser->at - from) / PARSED_BYTES_PER_EFFORT;
    if (goes_on)
        return;
    session->parser = NULL;
    if (parser_found_batch(parser)) {
        session->stage = SESSION_IN_BATCH;
        session->batch = scanner_of(session->line);
        scan_open(&session->batch, '[');
        session->batch_requests = 0;
        session->batch_bytes = 0;
    } else if (session->input.discarding && parser->request.is_object &&
               !parser->request.id.bytes) {
        /* Many libraries write the id last. */
        session->awaits_tail = true;
        end_line(session);
    } else {
        if (parser->is_in_batch)
            session->batch.at = parser->at;
        start_request(session, &parser->request);
    }
    free(parser);
}

static void dispatch_line(struct session *session)
{
    struct service *service = session->call.service;
    struct scanner scanner = scanner_of(session->line);
    if (session->line.length > QUICK_LINE_BYTES || !request_read(&service->request, &scanner) ||
        !scan_finished(&scanner)) {
        begin_parsing(session, NULL);
        return;
    }
    service->effort += session->line.length / BYTES_PER_EFFORT;
    start_request(session, &service->request);
}

static void dispatch_tail(struct session *session)
{
    struct request *request = &session->call.service->request;
    if (session->awaits_tail) {
        request_read_tail(request, session->line);
        start_request(session, request);
    } else {
        end_line(session);
    }
    session->awaits_tail = false;
}

static void dispatch_next_in_batch(struct session *session)
{
    struct request *request = &session->call.service->request;
    if (!scan_element(&session->batch)) {
        session->stage = SESSION_READING;
        end_line(session);
        output_end_batch(session);
        return;
    }
    session->batch_requests++;
    if (request_read(request, &session->batch)) {
        session->call.service->effort += request->params.length / BYTES_PER_EFFORT;
        start_request(session, request);
    } else {
        begin_parsing(session, session->batch.at);
    }
}

/* One more step of a long call. False if it is blocked by another. */
static bool dispatch_continue(struct session *session)
{
    struct call *call = &session->call;
    const size_t length = call->out.length;
    call->space->awaited_ticket = 0;
    const enum call_status status = call->step(call);
    if (call->out.length > length)
        call->service->effort += (call->out.length - length) / BYTES_PER_EFFORT;
    note(session, status);
    return status != CALL_IS_BLOCKED;
}

void dispatch_send_reply(struct session *session)
{
    struct service *service = session->call.service;
    struct buffer *out = &session->call.out;
    struct reply *reply = &session->reply;
    session->tenant->answering = NULL;
    session->call.scratch = session->call.counted = 0;
    if (session->stage != SESSION_IN_BATCH)
        end_line(session);
    /* Even if no one waits for the reply, the change should not linger unsaved. */
    service_want_ticket(service, reply->ticket);
    if (reply->ticket <= service->options.core->unsaved.saved_ticket)
        reply->ticket = 0;
    if (session->wants_reply) {
        reply->text = out->failed ? (struct text){0} : buffer_text(out);
        session->batch_bytes += out->length;
        output_reply(session);
    } else {
        output_recount(session);
    }
    service->effort += out->length / BYTES_PER_EFFORT;
    buffer_reset(out, KEPT_REPLY_BYTES);
    if (session->next_owner)
        session_finish_move(session);
}

static void take_input(struct session *session)
{
    struct text line;
    const enum line_status status = lines_next(&session->input, &line);
    if (status != LINE_NONE)
        session->line = line;
    if (status == LINE_TAIL) {
        dispatch_tail(session);
    } else if (status != LINE_NONE) {
        dispatch_line(session);
    } else if (session->input.ended) {
        session_begin_leaving(session);
    } else if (session->is_readable) {
        input_read_some(session);
    } else {
        lines_trim(&session->input);
        output_recount(session);
        if (session->buffered == 0)
            session_give_up_overdraft(session);
        rest(session);
    }
}

static void leave_some(struct session *session)
{
    if (session_unsubscribe_some(session))
        return;
    owner_close(session->call.owner);
    session->call.owner = NULL;
    session->tenant->prompt_clearing = PROMPT_CLEARING_STEPS;
    session->stage = SESSION_DRAINING;
    output_recount(session);
}

bool dispatch_step(struct session *session)
{
    if (session->awaited_lookup > 0) {
        rest(session);
        return true;
    }
    if (session->call.step)
        return dispatch_continue(session);
    if (session->tenant->replay.session == session) {
        replay_step(&session->tenant->replay);
        return true;
    }
    if (session->parser) {
        continue_parsing(session);
        return true;
    }
    if (!list_is_empty(&session->waiting))
        list_remove(&session->waiting);

    switch (session->stage) {
    case SESSION_READING:
    case SESSION_IN_BATCH:
        if (session->is_broken)
            session_begin_leaving(session);
        else if ((session->call.service->is_stopping && session->stage == SESSION_READING) ||
                 !input_may_go_on(session))
            rest(session);
        else if (session->stage == SESSION_READING)
            take_input(session);
        else
            dispatch_next_in_batch(session);
        break;
    case SESSION_LEAVING:
        leave_some(session);
        break;
    case SESSION_DRAINING:
        if (outbox_backlog(&session->outbox) > 0)
            rest(session);
        else
            session_free(session);
        break;
    }
    return true;
}
