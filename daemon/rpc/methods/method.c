#include "daemon/rpc/methods/method.h"

#include "proto/suggest.h"

const struct method *const method_families[] = {
    set_methods,   preview_methods, timer_methods,     job_methods,  clock_methods,
    group_methods, list_methods,    subscribe_methods, edit_methods, namespace_methods,
    users_methods, queue_methods,   daemon_methods,    NULL,
};

const struct method *method_find(struct text value)
{
    if (scan_type_of(value) != SCAN_STRING)
        return NULL;
    struct word_room room;
    const struct text name = scan_word(value, &room);
    for (const struct method *const *family = method_families; *family; family++)
        for (const struct method *method = *family; method->handle; method++)
            if (text_equal(method->name, name))
                return method;
    return NULL;
}

void method_refuse_unknown(struct text value, struct fault *fault)
{
    struct word_room room;
    const struct text name = scan_word(value, &room);
    struct suggestion suggestion = {.typed = name};
    for (const struct method *const *family = method_families; *family; family++)
        for (const struct method *method = *family; method->handle; method++)
            suggestion_offer(&suggestion, method->name.bytes);
    fault_set(fault, FAULT_UNKNOWN_METHOD, NULL, "there is no method \"%.*s\"%s",
              TEXT_ARGS(text_excerpt(name)),
              suggestion.best ? suggestion.hint : "; rpc.discover lists them");
}
