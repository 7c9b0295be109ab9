/* Statuses, and the record of the latest failure. */
#include <stdio.h>
#include <stdlib.h>

#include "client/lib/internal.h"
#include "proto/scan.h"

static const int statuses[FAULT_KIND_COUNT] = {
    [FAULT_PARSE_ERROR] = TIMERD_PARSE_ERROR,
    [FAULT_INVALID_REQUEST] = TIMERD_INVALID_REQUEST,
    [FAULT_UNKNOWN_METHOD] = TIMERD_UNKNOWN_METHOD,
    [FAULT_INVALID_PARAMS] = TIMERD_INVALID_PARAMS,
    [FAULT_INTERNAL] = TIMERD_INTERNAL,
    [FAULT_NOT_FOUND] = TIMERD_NOT_FOUND,
    [FAULT_EXISTS] = TIMERD_EXISTS,
    [FAULT_LIMIT] = TIMERD_LIMIT,
    [FAULT_DENIED] = TIMERD_DENIED,
    [FAULT_STORE_UNAVAILABLE] = TIMERD_STORE_UNAVAILABLE,
    [FAULT_NOT_SAVED] = TIMERD_NOT_SAVED,
    [FAULT_BUSY] = TIMERD_BUSY,
};

const char *timerd_version(void)
{
    return TIMERD_VERSION;
}

const char *timerd_status_name(int64_t status)
{
    for (enum fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        if (statuses[kind] == status)
            return fault_kind_name(kind);
    switch (status) {
    case TIMERD_DISCONNECTED:
        return "disconnected";
    case TIMERD_TIMED_OUT:
        return "timed_out";
    case TIMERD_AWAY:
        return "away";
    case TIMERD_NO_MEMORY:
        return "no_memory";
    default:
        return status >= 0 ? "ok" : "refused";
    }
}

const char *timerd_error_message(const struct timerd *timerd)
{
    return timerd ? timerd->error.message : "not connected to timerd";
}

const char *timerd_error_param(const struct timerd *timerd)
{
    return timerd ? timerd->error.param : "";
}

int status_no_memory(struct timerd *timerd)
{
    return STATUS_FAIL(timerd, TIMERD_NO_MEMORY, NULL, "out of memory");
}

int status_lost(struct timerd *timerd)
{
    return STATUS_FAIL(timerd, TIMERD_DISCONNECTED, NULL, "%s", timerd->loss.message);
}

int status_of_error(struct text error)
{
    int64_t code = 0;
    scan_integer(scan_find(error, "code"), &code);
    for (enum fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        if (fault_kind_code(kind) == code)
            return statuses[kind];
    return code == TIMERD_AWAY ? TIMERD_AWAY : TIMERD_REFUSED;
}

static struct text string_or_empty(struct text value, char *room)
{
    return scan_type_of(value) == SCAN_STRING ? scan_string(value, room) : TEXT("");
}

int status_fail_with(struct timerd *timerd, struct text error)
{
    char *room = malloc(error.length);
    if (!room)
        return status_no_memory(timerd);
    char param[sizeof timerd->error.param];
    const struct text blamed = string_or_empty(scan_find(scan_find(error, "data"), "param"), room);
    snprintf(param, sizeof param, "%.*s", TEXT_ARGS(blamed));
    const struct text message = string_or_empty(scan_find(error, "message"), room);
    fault_set(&timerd->error, FAULT_INTERNAL, param, "%.*s", TEXT_ARGS(message));
    free(room);
    return status_of_error(error);
}
