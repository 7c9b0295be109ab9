/* The methods. Each family has a file, with their params and handlers. */
#pragma once

#include "daemon/rpc/wire/params.h"
#include "proto/protocol.h"

struct call;

/* How a call stands after its handler, or after a later step. */
enum call_status {
    CALL_REFUSED,
    CALL_ANSWERED,
    CALL_CONTINUES,  /* with call->step */
    CALL_IS_BLOCKED, /* by another call, which should be given the turn */
    CALL_IS_PARKED,  /* its session is in a list by `parked`, and rests until it is scheduled */
};

struct method {
    struct text name; /* also ends in a NUL */
    enum call_status (*handle)(struct call *call, const struct arguments *arguments);
    const struct param *params;
    int param_count;
    int variant;         /* tells apart methods that share a handler */
    bool is_held;        /* its reply waits for the commit that it relies on */
    bool stands_unsaved; /* should that commit fail, the reply is sent as it is, and not as
                            not_saved */
    bool chooses_namespace;
    bool is_open_while_held; /* to others than root, in a namespace that has changed hands */
};

#define METHOD(key, handler) .name = {key, sizeof(key) - 1}, .handle = (handler)
#define TAKING(array) .params = (array), .param_count = COUNT_OF(array)

/* Each ends in a method with no name. */
extern const struct method set_methods[], preview_methods[], edit_methods[], timer_methods[],
    list_methods[], group_methods[], clock_methods[], subscribe_methods[], job_methods[],
    namespace_methods[], queue_methods[], users_methods[], daemon_methods[];

/* All of the above, ending in NULL. */
extern const struct method *const method_families[];

/* Each takes the JSON text of a request's `method`. NULL unless that is a method's name. */
const struct method *method_find(struct text value);
void method_refuse_unknown(struct text value, struct fault *fault);
