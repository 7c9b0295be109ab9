/* Builds, checks and makes requests. Callers' text is checked here, so that it can never break out
 * of its place in the line. */
#include <jansson.h>

#include "client/lib/internal.h"
#include "proto/protocol.h"
#include "proto/put.h"
#include "proto/scan.h"

static int check_string(struct timerd *timerd, const char *what, struct text text)
{
    for (size_t at = 0, length; at < text.length; at += length) {
        length = utf8_length(text.bytes + at, text.length - at);
        if (length == 0)
            return STATUS_FAIL(timerd, TIMERD_INVALID_PARAMS, what,
                               "%s must be UTF-8, which the byte 0x%02x in it is not", what,
                               (uint8_t)text.bytes[at]);
    }
    return TIMERD_OK;
}

static int check_json(struct timerd *timerd, const char *what, struct text text)
{
    if (scan_is_flawless(text))
        return TIMERD_OK;
    const int encoding = check_string(timerd, what, text);
    if (encoding < 0)
        return encoding;
    json_error_t error;
    json_decref(json_loadb(text.bytes, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error));
    return STATUS_FAIL(timerd, TIMERD_PARSE_ERROR, what, "%s is not valid JSON: %s (byte %d)", what,
                       error.text, error.position);
}

/* Queues a request whose parts have been checked, and returns its number. */
static int64_t enqueue(struct timerd *timerd, const char *method, struct text params)
{
    if (timerd->is_lost)
        return status_lost(timerd);
    struct buffer *out = &timerd->output;
    const size_t start = out->length;
    const int64_t request = timerd->requests + 1;
    outgoing_add_line(out, request, method, params);
    if (out->failed || !session_note_request(&timerd->session, request, method, params) ||
        !session_renumber(&timerd->session, out, start, request)) {
        session_withdraw(&timerd->session, request);
        out->length = start;
        out->failed = false;
        return status_no_memory(timerd);
    }
    timerd->requests = request;
    /* Behind a full socket, requests gather and go out together. */
    if (start == 0)
        connection_flush(timerd);
    return request;
}

/* Takes what enqueue() returned. */
static int64_t conclude(struct timerd *timerd, int64_t request, struct text *result)
{
    if (request < 0 || timerd->async)
        return request;
    struct incoming reply;
    const int status = connection_await(timerd, request, &reply);
    if (status < 0)
        return status;
    if (reply.is_error)
        return status_fail_with(timerd, reply.body);
    *result = reply.body;
    return TIMERD_OK;
}

int64_t timerd_send(struct timerd *timerd, const char *method, const char *params_json)
{
    if (!timerd)
        return TIMERD_DISCONNECTED;
    if (!method)
        return STATUS_FAIL(timerd, TIMERD_INVALID_REQUEST, NULL, "the method is NULL");
    int status = check_string(timerd, "method", text_of(method));
    if (status == TIMERD_OK && params_json)
        status = check_json(timerd, "params", text_of(params_json));
    return status < 0 ? status : enqueue(timerd, method, text_of(params_json));
}

int64_t timerd_call(struct timerd *timerd, const char *method, const char *params_json,
                    const char **result_json)
{
    struct text result = {0};
    const int64_t status = conclude(timerd, timerd_send(timerd, method, params_json), &result);
    if (!result_json)
        return status;
    *result_json = NULL;
    if (!result.bytes)
        return status;
    buffer_reset(&timerd->result, 4 * MIB);
    buffer_add(&timerd->result, result);
    *result_json = buffer_string(&timerd->result);
    return *result_json ? TIMERD_OK : status_no_memory(timerd);
}

struct request request_start(struct timerd *timerd)
{
    if (!timerd)
        return (struct request){.status = TIMERD_DISCONNECTED};
    buffer_reset(&timerd->params, MIB);
    return (struct request){.timerd = timerd};
}

void request_string(struct request *request, const char *key, const char *value)
{
    if (request->status < 0 || !value)
        return;
    request->status = check_string(request->timerd, key, text_of(value));
    put_string(&request->timerd->params, key, value);
}

void request_json(struct request *request, const char *key, const char *value)
{
    if (request->status < 0 || !value)
        return;
    request->status = check_json(request->timerd, key, text_of(value));
    put_json(&request->timerd->params, key, text_of(value));
}

void request_members(struct request *request, const char *what, const char *object)
{
    if (request->status < 0 || !object)
        return;
    struct buffer *params = &request->timerd->params;
    struct scanner members = scanner_of(text_of(object));
    request->status = check_json(request->timerd, what, text_of(object));
    if (request->status == TIMERD_OK && !scan_open(&members, '{'))
        request->status = STATUS_FAIL(request->timerd, TIMERD_INVALID_PARAMS, what,
                                      "%s must be a JSON object", what);
    for (struct text key; request->status == TIMERD_OK && scan_member(&members, &key);) {
        const struct text value = scan_value(&members);
        buffer_printf(params, "%c%.*s:%.*s", params->length ? ',' : '{', TEXT_ARGS(key),
                      TEXT_ARGS(value));
    }
}

void request_integer(struct request *request, const char *key, int64_t value)
{
    if (request->status == TIMERD_OK)
        put_integer(&request->timerd->params, key, value);
}

void request_seconds(struct request *request, const char *key, nanos value)
{
    if (request->status == TIMERD_OK)
        put_seconds(&request->timerd->params, key, value);
}

int request_copy_struct(struct timerd *timerd, const char *kind, const void *given,
                        size_t first_size, void *copy, size_t size)
{
    if (!timerd)
        return TIMERD_DISCONNECTED;
    const size_t given_size = given ? *(const size_t *)given : 0;
    if (!given || given_size < first_size)
        return STATUS_FAIL(timerd, TIMERD_INVALID_PARAMS, "size",
                           "set size to sizeof(struct timerd_%s)", kind);
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i] != 0)
            return STATUS_FAIL(timerd, TIMERD_INVALID_PARAMS, "size",
                               "the %s uses members that need a newer libtimerd than %s", kind,
                               TIMERD_VERSION);
    memcpy(copy, given, given_size < size ? given_size : size);
    return TIMERD_OK;
}

int64_t request_finish(struct request *request, const char *method, struct text *result)
{
    *result = (struct text){0};
    if (request->status < 0)
        return request->status;
    struct timerd *timerd = request->timerd;
    const char *params = put_end(&timerd->params);
    if (!params)
        return status_no_memory(timerd);
    return conclude(timerd, enqueue(timerd, method, text_of(params)), result);
}
