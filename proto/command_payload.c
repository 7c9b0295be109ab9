#include "proto/command_payload.h"

#include "proto/duration.h"
#include "proto/emit.h"
#include "proto/scan.h"
#include "proto/token.h"

const struct command_key command_keys[COMMAND_KEY_COUNT] = {
#define KEY(id, key, ...) {.name = key, .type = __VA_ARGS__},
#include "proto/command_keys.def"
};

/* COMMAND_KEY_COUNT if no row has it. */
static size_t find_key(struct text quoted)
{
    struct word_room room;
    const struct text name = scan_word(quoted, &room);
    size_t id = 0;
    while (id < COMMAND_KEY_COUNT && !text_equal(name, text_of(command_keys[id].name)))
        id++;
    return id;
}

struct command_payload command_payload_read(struct text json)
{
    if (scan_type_of(json) != SCAN_OBJECT)
        return (struct command_payload){0};
    struct command_payload payload = {.source = json};
    struct scanner members = scanner_of(json);
    scan_open(&members, '{');
    for (struct text key; scan_member(&members, &key);) {
        const struct text value = scan_value(&members);
        const size_t id = find_key(key);
        if (id < COMMAND_KEY_COUNT)
            payload.values[id] = scan_type_of(value) == SCAN_NULL ? (struct text){0} : value;
        else if (!payload.unknown.bytes)
            payload.unknown = key;
    }
    return payload;
}

void command_payload_write(const struct command_payload *payload, struct buffer *out)
{
    const char *comma = "";
    EMIT(out, "{");
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++) {
        if (!payload->values[id].bytes)
            continue;
        buffer_printf(out, "%s\"%s\":", comma, command_keys[id].name);
        buffer_add(out, payload->values[id]);
        comma = ",";
    }
    struct scanner members = scanner_of(payload->unknown.bytes ? payload->source : TEXT("{}"));
    scan_open(&members, '{');
    for (struct text key; scan_member(&members, &key);) {
        const struct text value = scan_value(&members);
        if (find_key(key) < COMMAND_KEY_COUNT)
            continue;
        buffer_printf(out, "%s%.*s:%.*s", comma, TEXT_ARGS(key), TEXT_ARGS(value));
        comma = ",";
    }
    EMIT(out, "}");
}

bool command_payload_is_command(const struct command_payload *payload)
{
    return payload->values[COMMAND_KEY_ARGV].bytes != NULL;
}

bool command_payload_duration(struct text value, nanos *duration)
{
    struct word_room room;
    struct fault ignored;
    return duration_parse(scan_type_of(value) == SCAN_STRING ? scan_word(value, &room) : value,
                          duration, &ignored);
}

/* The kernel takes no string that holds a NUL. */
static bool is_c_string(struct text value)
{
    if (scan_type_of(value) != SCAN_STRING)
        return false;
    struct token_oddities oddities = {0};
    const char *end = value.bytes + value.length;
    token_string_stop(value.bytes + 1, end, end, &oddities);
    return !oddities.has_nul;
}

static bool is_list_of(struct text value, bool (*is_item)(struct text))
{
    struct scanner items = scanner_of(value);
    size_t count = 0;
    if (!scan_open(&items, '['))
        return false;
    for (; scan_element(&items); count++)
        if (!is_item(scan_value(&items)))
            return false;
    return count > 0;
}

/* What the value should have been, or NULL if it is right. */
static const char *expectation(const struct command_key *key, struct text value)
{
    nanos duration;
    switch (key->type) {
    case COMMAND_WORDS:
        return is_list_of(value, is_c_string) ? NULL : "a list of strings";
    case COMMAND_TEXT:
        return scan_type_of(value) == SCAN_STRING ? NULL : "a string";
    case COMMAND_SHELL:
    case COMMAND_FOLDER:
        return is_c_string(value) ? NULL : "a string";
    case COMMAND_VARIABLES:
        return scan_type_of(value) == SCAN_OBJECT ? NULL : "an object";
    case COMMAND_DURATION:
        return command_payload_duration(value, &duration) ? NULL : "a duration";
    case COMMAND_ANY:
        break;
    }
    return NULL;
}

bool command_payload_check(const struct command_payload *payload, struct fault *fault)
{
    const struct text words = payload->values[COMMAND_KEY_ARGV];
    if (!words.bytes || !is_list_of(words, is_c_string))
        return REFUSE_PARAM(fault, "payload",
                            "the payload needs argv, a list of strings; 'timerctl set NAME ... -- "
                            "COMMAND' makes one");
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++) {
        const struct text value = payload->values[id];
        const char *expected = value.bytes ? expectation(&command_keys[id], value) : NULL;
        if (expected)
            return REFUSE_PARAM(fault, "payload", "the payload's %s must be %s",
                                command_keys[id].name, expected);
    }
    return true;
}

struct command_payload command_payload_for_alert(const struct command_payload *payload,
                                                 enum command_alert least)
{
    struct command_payload part = {0};
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++)
        if (command_keys[id].alert >= least)
            part.values[id] = payload->values[id];
    return part;
}

bool command_payload_parse_flag(enum command_key_id id, struct text typed, struct buffer *json,
                                struct fault *fault)
{
    nanos duration;
    if (command_keys[id].type != COMMAND_DURATION)
        emit_string(json, typed);
    else if (duration_parse(typed, &duration, fault))
        emit_seconds(json, duration);
    else
        return false;
    return true;
}
