/* The methods about the daemon and the connection. */
#include "daemon/rpc/session.h"
#include "daemon/rpc/tenant.h"

/* proto/openrpc.json, with a NUL after it. The build makes this. */
extern const unsigned char openrpc_document[];

enum {
    UID,
    GID
};

/* The greatest id is the kernel's "no one". */
static const struct param use_params[] = {
    [UID] = PARAM("uid", PARAM_INTEGER, .most = UINT32_MAX - 1),
    [GID] = PARAM("gid", PARAM_INTEGER, .most = UINT32_MAX - 1),
};

static bool may_use(const struct peer *peer, struct space_key key)
{
    if (peer->uid == 0)
        return true;
    return key.kind == SPACE_USER ? key.id == peer->uid : peer_is_in_group(peer, key.id);
}

static enum call_status use_namespace(struct call *call, const struct arguments *arguments)
{
    struct session *session = call->session;
    const int given = argument_given(arguments, GID) ? GID : UID;
    const struct space_key key = {given == GID ? SPACE_GROUP : SPACE_USER,
                                  (uint32_t)argument_number(arguments, given)};
    if (call->service->options.only_space)
        return CALL_REFUSE(call, FAULT_DENIED, NULL,
                           "this socket serves one namespace; leave out namespace.use");
    if (!arguments_exclude(arguments, UID, GID, &call->fault))
        return CALL_REFUSED;
    if (!argument_given(arguments, given))
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "uid", "namespace.use needs a uid or a gid");
    if (!may_use(&session->peer, key))
        return CALL_REFUSE(call, FAULT_DENIED, argument_name(arguments, given), "%s",
                           given == GID ? "only a group's members may use its namespace"
                                        : "only root may use another user's namespace");

    if (key.kind != call->space->key.kind || key.id != call->space->key.id) {
        if (session->has_called)
            return CALL_REFUSE(call, FAULT_INVALID_REQUEST, NULL,
                               "namespace.use must come before any other call; open a new "
                               "connection");
        if (!session_prepare_move(session, key))
            return CALL_REFUSE_NO_MEMORY(call);
    }
    session->is_denied = false;
    EMIT(&call->out, "{}");
    return CALL_ANSWERED;
}

static enum call_status info(struct call *call, const struct arguments *arguments)
{
    (void)arguments;
    const struct service *service = call->service;
    const struct core *core = call->space->core;
    struct buffer *out = &call->out;
    EMIT(out, "{\"version\":\"" TIMERD_VERSION "\"");
    FIELD(out, "protocol", emit_unsigned, PROTOCOL_VERSION);
    FIELD(out, "pid", emit_integer, service->options.pid);
    FIELD(out, "uptime", emit_seconds,
          core_now(core, KERNEL_BOOTTIME) - service->started.of[KERNEL_BOOTTIME]);
    FIELD(out, "now", emit_seconds, core_now(core, KERNEL_REALTIME));
    if (service->options.only_space)
        FIELD(out, "shared", emit_boolean, true);
    if (call->space->is_held)
        FIELD(out, "held", emit_boolean, true);
    if (service->options.describe)
        service->options.describe(service->options.context, out);
    EMIT(out, ",\"limits\":{\"max_memory\":");
    emit_unsigned(out, core->memory.limit_each);
    FIELD(out, "max_total_memory", emit_unsigned, core->memory.limit_total);
    FIELD(out, "max_connections", emit_unsigned, service->options.max_connections);
    FIELD(out, "name_bytes", emit_unsigned, LIMIT_NAME_BYTES);
    FIELD(out, "line_bytes", emit_unsigned, LIMIT_LINE_BYTES);
    FIELD(out, "line_values", emit_unsigned, LIMIT_LINE_VALUES);
    FIELD(out, "nesting", emit_unsigned, LIMIT_NESTING);
    FIELD(out, "payload_bytes", emit_unsigned, LIMIT_PAYLOAD_BYTES);
    FIELD(out, "result_bytes", emit_unsigned, LIMIT_RESULT_BYTES);
    FIELD(out, "batch_requests", emit_unsigned, LIMIT_BATCH_REQUESTS);
    FIELD(out, "batch_reply_bytes", emit_unsigned, LIMIT_BATCH_REPLY_BYTES);
    FIELD(out, "page_bytes", emit_unsigned, LIMIT_PAGE_BYTES);
    FIELD(out, "wildcard_patterns", emit_unsigned, LIMIT_WILDCARD_PATTERNS);
    FIELD(out, "unread_reply_bytes", emit_unsigned, LIMIT_UNREAD_REPLY_BYTES);
    FIELD(out, "connection_buffer_bytes", emit_unsigned, LIMIT_CONNECTION_BUFFER_BYTES);
    FIELD(out, "user_buffer_bytes", emit_unsigned, LIMIT_USER_BUFFER_BYTES);
    EMIT(out, "}}");
    return CALL_ANSWERED;
}

static enum call_status stats(struct call *call, const struct arguments *arguments)
{
    (void)arguments;
    const struct tenant *tenant = call->space->context;
    const char *failure = service_store_failure(call->service);
    struct buffer *out = &call->out;
    OPEN(out, "timers", emit_unsigned, call->space->timers.count);
    FIELD(out, "fired", emit_unsigned, tenant->fired);
    FIELD(out, "dropped", emit_unsigned, tenant->dropped);
    FIELD(out, "unheard", emit_unsigned, tenant->unheard);
    FIELD(out, "forgotten", emit_unsigned, tenant->fired - tenant->recent.count);
    FIELD(out, "memory", emit_unsigned, call->space->quota.used);
    FIELD(out, "connections", emit_unsigned, tenant->sessions);
    FIELD(out, "lateness", lateness_encode, &tenant->lateness);
    FIELD(out, "store", emit_string, text_of(failure ? failure : "ok"));
    EMIT(out, "}");
    return CALL_ANSWERED;
}

enum {
    BY,
    TO
};

static const struct param advance_params[] = {
    [BY] = PARAM("by", PARAM_DURATION, .fallback = NEVER),
    [TO] = PARAM("to", PARAM_INSTANT),
};

static enum call_status await_advance(struct call *call)
{
    const struct advance *task = &call->task.advance;
    struct core *core = call->space->core;
    const nanos now = core_now(core, KERNEL_REALTIME);
    if (!task->has_ended)
        return CALL_IS_PARKED;
    list_remove(&call->session->parked);
    /* A stop has cut it short, so neither a result nor an error would be true. */
    call->session->wants_reply &= now >= task->to || task->is_stuck;
    /* The next start goes on from the time that is saved. */
    core->unsaved.anchor_is_stale = true;
    call->space->awaited_ticket = core->unsaved.ticket;
    if (task->is_stuck)
        return CALL_REFUSE(call, FAULT_BUSY, NULL,
                           "time stopped early: this connection was given a job, which it cannot "
                           "answer while it waits for an advance; work on another connection");
    OPEN(&call->out, "now", emit_seconds, now);
    FIELD(&call->out, "fired", emit_unsigned, call->service->fired - task->fired_before);
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
}

static enum call_status advance(struct call *call, const struct arguments *arguments)
{
    struct service *service = call->service;
    struct advance *task = &call->task.advance;
    const uint32_t uid = call->session->peer.uid;
    const nanos now = core_now(call->space->core, KERNEL_REALTIME);
    if (!service->fake_time.is_on)
        return CALL_REFUSE(call, FAULT_DENIED, NULL,
                           "this daemon keeps real time; start one with --fake-time to advance it");
    if (uid != 0 && uid != service->options.uid)
        return CALL_REFUSE(call, FAULT_DENIED, NULL,
                           "only root and the daemon's own user may advance its time");
    *task = (struct advance){.by = argument_number(arguments, BY), .to = NEVER};
    if (!arguments_exclude(arguments, BY, TO, &call->fault) ||
        (argument_given(arguments, TO) && !call_instant(call, arguments, TO, NULL, &task->to)))
        return CALL_REFUSED;
    if (task->to < now)
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "to",
                           "to has passed on the daemon's clock, which cannot go back");
    if (task->by != NEVER && task->by > INSTANT_MAX - now)
        return CALL_REFUSE(call, FAULT_INVALID_PARAMS, "by",
                           "by would pass 2200, the latest year allowed");
    fake_time_enqueue(call->session);
    return call_continue(call, await_advance);
}

static enum call_status discover(struct call *call, const struct arguments *arguments)
{
    (void)arguments;
    emit_compact(&call->out, text_of((const char *)openrpc_document), SIZE_MAX);
    return CALL_ANSWERED;
}

const struct method daemon_methods[] = {
    {METHOD("namespace.use", use_namespace), TAKING(use_params), .chooses_namespace = true,
     .is_open_while_held = true},
    {METHOD("daemon.info", info), .is_open_while_held = true},
    {METHOD("daemon.stats", stats)},
    {METHOD("daemon.advance", advance), TAKING(advance_params), .is_held = true},
    {METHOD("rpc.discover", discover)},
    {.handle = NULL},
};
