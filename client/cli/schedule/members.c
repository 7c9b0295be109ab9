#include "client/cli/schedule/members.h"

#include "proto/duration.h"

enum timer_param members_find(struct text key)
{
    enum timer_param id = 0;
    while (id < TIMER_PARAM_COUNT && !text_equal(timer_params[id].name, key))
        id++;
    return id;
}

static struct scanner opened(struct text object)
{
    struct scanner scanner = scanner_of(object.bytes ? object : TEXT("{}"));
    scan_open(&scanner, '{');
    return scanner;
}

struct members members_of(struct text object)
{
    struct members members = {0};
    struct scanner scanner = opened(object);
    for (struct text key; scan_member(&scanner, &key);) {
        struct word_room room;
        const enum timer_param id = members_find(scan_word(key, &room));
        const struct text value = scan_value(&scanner);
        if (id < TIMER_PARAM_COUNT)
            members.values[id] = scan_type_of(value) > SCAN_NULL ? value : (struct text){0};
    }
    for (enum timer_param id = 0; id < TIMER_PARAM_COUNT; id++)
        members.given |= (uint64_t)(members.values[id].bytes != NULL) << id;
    return members;
}

void members_put(struct buffer *object, const struct members *members, uint64_t wanted)
{
    for (enum timer_param id = 0; id < TIMER_PARAM_COUNT; id++)
        if (wanted >> id & 1)
            put_json(object, timer_params[id].name.bytes, members->values[id]);
}

void members_copy(struct buffer *object, struct text source, uint64_t unwanted)
{
    struct scanner scanner = opened(source);
    for (struct text key; scan_member(&scanner, &key);) {
        struct word_room room;
        const enum timer_param id = members_find(scan_word(key, &room));
        const struct text value = scan_value(&scanner);
        if (id < TIMER_PARAM_COUNT && unwanted >> id & 1)
            continue;
        buffer_add_byte(object, object->length ? ',' : '{');
        buffer_add(object, key);
        buffer_add_byte(object, ':');
        buffer_add(object, value);
    }
}

bool members_value_is(struct text value, const char *word)
{
    struct word_room room;
    return scan_type_of(value) == SCAN_STRING && text_equal(scan_word(value, &room), text_of(word));
}

bool members_read_duration(struct text value, nanos *duration)
{
    struct word_room room;
    struct fault ignored;
    return value.bytes &&
           duration_parse(scan_type_of(value) == SCAN_STRING ? scan_word(value, &room) : value,
                          duration, &ignored);
}
