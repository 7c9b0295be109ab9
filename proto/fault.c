#include "proto/fault.h"

#include <stdarg.h>
#include <stdio.h>

#include "proto/text.h"

static const struct {
    const char *name;
    int code;
} kinds[FAULT_KIND_COUNT] = {
    [FAULT_PARSE_ERROR] = {"parse_error", -32700},
    [FAULT_INVALID_REQUEST] = {"invalid_request", -32600},
    [FAULT_UNKNOWN_METHOD] = {"unknown_method", -32601},
    [FAULT_INVALID_PARAMS] = {"invalid_params", -32602},
    [FAULT_INTERNAL] = {"internal", -32603},
    [FAULT_NOT_FOUND] = {"not_found", 1},
    [FAULT_EXISTS] = {"exists", 2},
    [FAULT_LIMIT] = {"limit", 3},
    [FAULT_DENIED] = {"denied", 4},
    [FAULT_STORE_UNAVAILABLE] = {"store_unavailable", 5},
    [FAULT_NOT_SAVED] = {"not_saved", 6},
    [FAULT_BUSY] = {"busy", 7},
};

const char *fault_kind_name(enum fault_kind kind)
{
    return kinds[kind].name;
}

int fault_kind_code(enum fault_kind kind)
{
    return kinds[kind].code;
}

void fault_set(struct fault *fault, enum fault_kind kind, const char *param, const char *format,
               ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    text_make_printable(fault->message);
    fault->kind = kind;
    fault->has_index = false;
    snprintf(fault->param, sizeof fault->param, "%s", param ? param : "");
    text_make_printable(fault->param);
}

void fault_blame(struct fault *fault, const char *param)
{
    const struct fault cause = *fault;
    fault_set(fault, cause.kind, param, "%s: %s", param, cause.message);
}
