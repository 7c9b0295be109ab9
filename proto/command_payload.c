#include "proto/command_payload.h"

#include <inttypes.h>

#include "proto/duration.h"
#include "proto/emit.h"
#include "proto/protocol.h"
#include "proto/reader.h"
#include "proto/scan.h"
#include "proto/size.h"
#include "proto/token.h"

#define GUARDED_ARGV "exec"

const struct command_key command_keys[COMMAND_KEY_COUNT] = {
#define KEY(id, key, ...) {.name = key, .type = __VA_ARGS__},
#include "proto/command_keys.def"
};

/* COMMAND_KEY_COUNT if no row has it. */
static size_t find_key(struct text quoted)
{
    struct word_room room;
    const struct text name = scan_word(quoted, &room);
    if (text_equal(name, TEXT(GUARDED_ARGV)))
        return COMMAND_KEY_ARGV;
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
        struct word_room room;
        payload.has_argv |=
            id == COMMAND_KEY_ARGV && !text_equal(scan_word(key, &room), TEXT(GUARDED_ARGV));
        if (id < COMMAND_KEY_COUNT)
            payload.values[id] = scan_type_of(value) == SCAN_NULL ? (struct text){0} : value;
        else if (!payload.unknown.bytes)
            payload.unknown = key;
    }
    return payload;
}

static const struct command_key *first_guarded(const struct command_payload *payload)
{
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++)
        if (payload->values[id].bytes && command_keys[id].is_guarded)
            return &command_keys[id];
    return NULL;
}

void command_payload_write(const struct command_payload *payload, struct buffer *out)
{
    const char *comma = "";
    EMIT(out, "{");
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++) {
        if (!payload->values[id].bytes)
            continue;
        const bool is_respelled = id == COMMAND_KEY_ARGV && first_guarded(payload);
        buffer_printf(out, "%s\"%s\":", comma, is_respelled ? GUARDED_ARGV : command_keys[id].name);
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
    return payload->values[COMMAND_KEY_ARGV].bytes || payload->values[COMMAND_KEY_SCRIPT].bytes;
}

static struct text bare_word(struct text value, struct word_room *room)
{
    return scan_type_of(value) == SCAN_STRING ? scan_word(value, room) : value;
}

bool command_payload_duration(struct text value, nanos *duration)
{
    struct word_room room;
    struct fault ignored;
    return duration_parse(bare_word(value, &room), duration, &ignored);
}

bool command_payload_size(struct text value, int64_t *bytes)
{
    struct word_room room;
    struct fault ignored;
    return size_parse(bare_word(value, &room), bytes, &ignored);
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

static bool is_in_range(const struct command_key *key, struct text value)
{
    int64_t number;
    return scan_integer(value, &number) && number >= key->least && number <= key->most;
}

static bool is_sound_list(const struct command_key *key, struct text value)
{
    struct scanner items = scanner_of(value);
    size_t count = 0;
    if (!scan_open(&items, '['))
        return false;
    for (; scan_element(&items); count++) {
        const struct text item = scan_value(&items);
        if (key->type == COMMAND_STATUSES ? !is_in_range(key, item) : !is_c_string(item))
            return false;
    }
    return count > 0 || key->type != COMMAND_WORDS;
}

/* What the value should have been, or NULL if it is right. */
static const char *expectation(const struct command_key *key, struct text value)
{
    int64_t ignored;
    switch (key->type) {
    case COMMAND_WORDS:
    case COMMAND_FILES:
        return is_sound_list(key, value) ? NULL : "a list of strings";
    case COMMAND_STATUSES:
        return is_sound_list(key, value) ? NULL : "a list of exit statuses";
    case COMMAND_TEXT:
        return scan_type_of(value) == SCAN_STRING ? NULL : "a string";
    case COMMAND_SHELL:
    case COMMAND_SCRIPT:
    case COMMAND_FOLDER:
        return is_c_string(value) ? NULL : "a string";
    case COMMAND_VARIABLES:
        return scan_type_of(value) == SCAN_OBJECT ? NULL : "an object";
    case COMMAND_DURATION:
        return command_payload_duration(value, &ignored) ? NULL : "a duration";
    case COMMAND_SIZE:
        return command_payload_size(value, &ignored) ? NULL : "a size";
    case COMMAND_INTEGER:
        return is_in_range(key, value) ? NULL : "a whole number within its range";
    case COMMAND_BOOLEAN:
        return scan_type_of(value) == SCAN_BOOLEAN ? NULL : "true or false";
    case COMMAND_ANY:
        break;
    }
    return NULL;
}

bool command_payload_check(const struct command_payload *payload, struct fault *fault)
{
    if (!command_payload_is_command(payload))
        return REFUSE_PARAM(fault, "payload",
                            "the payload needs argv, a list of strings; 'timerctl set NAME ... -- "
                            "COMMAND' makes one");
    if (payload->values[COMMAND_KEY_ARGV].bytes && payload->values[COMMAND_KEY_SCRIPT].bytes)
        return REFUSE_PARAM(fault, "payload", "the payload has both a script and words to run");
    if (payload->unknown.bytes)
        return REFUSE_PARAM(fault, "payload",
                            "this runner does not know the payload's key %.*s; upgrade it, or put "
                            "data of your own in the key \"payload\"",
                            TEXT_ARGS(text_excerpt(payload->unknown)));
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++) {
        const struct text value = payload->values[id];
        const char *expected = value.bytes ? expectation(&command_keys[id], value) : NULL;
        if (expected)
            return REFUSE_PARAM(fault, "payload", "the payload's %s must be %s",
                                command_keys[id].name, expected);
    }
    return true;
}

bool command_payload_check_spelling(const struct command_payload *payload, struct fault *fault)
{
    const struct command_key *guarded = first_guarded(payload);
    return !guarded || !payload->has_argv ||
           REFUSE_PARAM(fault, "payload",
                        "beside %s, write \"" GUARDED_ARGV
                        "\" for \"argv\", so that an older runner "
                        "cannot run the command without it",
                        guarded->name);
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

static bool parse_integer(const struct command_key *key, struct text typed, struct buffer *json,
                          struct fault *fault)
{
    struct text rest = text_trimmed(typed);
    const int64_t sign = !read_byte(&rest, '+') && read_byte(&rest, '-') ? -1 : 1;
    int32_t number;
    if (!read_number(&rest, 1, 9, &number) || rest.length > 0 || sign * number < key->least ||
        sign * number > key->most)
        return REFUSE_VALUE(fault,
                            "give a whole number from %" PRId64 " to %" PRId64 ", not '%.*s'",
                            key->least, key->most, TEXT_ARGS(text_excerpt(typed)));
    emit_integer(json, sign * number);
    return true;
}

/* "24", "23,24" or "23 24". */
static bool parse_statuses(const struct command_key *key, struct text typed, struct buffer *json,
                           struct fault *fault)
{
    for (const char *comma = ""; typed.bytes;) {
        struct text part = text_trimmed(read_part(&typed, ','));
        do {
            buffer_add(json, text_of(comma));
            comma = ",";
            if (!parse_integer(key, read_word(&part), json, fault))
                return false;
        } while (part.length > 0);
    }
    return true;
}

static bool parse_value(const struct command_key *key, struct text typed, struct buffer *json,
                        struct fault *fault)
{
    int64_t amount;
    switch (key->type) {
    case COMMAND_INTEGER:
        return parse_integer(key, typed, json, fault);
    case COMMAND_STATUSES:
        return parse_statuses(key, typed, json, fault);
    case COMMAND_BOOLEAN:
        emit_boolean(json, true);
        return true;
    case COMMAND_DURATION:
        if (!duration_parse(typed, &amount, fault))
            return false;
        emit_seconds(json, amount);
        return true;
    case COMMAND_SIZE:
        if (!size_parse(typed, &amount, fault))
            return false;
        /* Whoever writes 512 means megabytes, and no program starts in less than this. */
        if (amount < (int64_t)MIB)
            return REFUSE_VALUE(fault, "give at least 1M; a number alone is bytes");
        emit_integer(json, amount);
        return true;
    case COMMAND_SCRIPT:
    case COMMAND_FILES:
        if (text_trimmed(typed).length == 0)
            return REFUSE_VALUE(fault, "it is empty");
        break;
    default:
        break;
    }
    emit_string(json, typed);
    return true;
}

bool command_payload_parse_flag(enum command_key_id id, struct text typed, struct buffer *json,
                                struct fault *fault)
{
    const struct command_key *key = &command_keys[id];
    if (key->is_list && json->length > 0)
        json->bytes[json->length - 1] = ',';
    else if (key->is_list)
        EMIT(json, "[");
    if (!parse_value(key, typed, json, fault))
        return false;
    if (key->is_list)
        EMIT(json, "]");
    return true;
}
