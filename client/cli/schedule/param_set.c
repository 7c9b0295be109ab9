#include "client/cli/schedule/param_set.h"

uint64_t param_set_named(struct text name)
{
    enum timer_param id = 0;
    while (id < TIMER_PARAM_COUNT && !text_equal(timer_params[id].name, name))
        id++;
    return UINT64_C(1) << id;
}

uint64_t param_set_of(struct text object)
{
    uint64_t set = 0;
    struct word_room room;
    FOR_EACH_MEMBER (key, value, object) {
        const uint64_t bit = param_set_named(scan_word(key, &room));
        set = scan_type_of(value) == SCAN_NULL ? set & ~bit : set | bit;
    }
    return set;
}

void param_set_copy(struct buffer *object, struct text source, uint64_t wanted)
{
    struct word_room room;
    FOR_EACH_MEMBER (key, value, source) {
        if (!(wanted & param_set_named(scan_word(key, &room))))
            continue;
        buffer_printf(object, "%c%.*s:%.*s", object->length ? ',' : '{', TEXT_ARGS(key),
                      TEXT_ARGS(value));
    }
}

void param_set_put_unset(struct buffer *object, uint64_t set)
{
    const char *names[TIMER_PARAM_COUNT + 1] = {0};
    for (size_t id = 0, count = 0; id < TIMER_PARAM_COUNT; id++)
        if (set >> id & 1)
            names[count++] = timer_params[id].name.bytes;
    put_strings(object, "unset", names);
}
