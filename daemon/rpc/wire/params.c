#include "daemon/rpc/wire/params.h"

#include <inttypes.h>

#include "daemon/rpc/methods/method.h"
#include "proto/duration.h"
#include "proto/emit.h"
#include "proto/name.h"
#include "proto/reader.h"
#include "proto/suggest.h"

/* Far more than any name, time or expression needs, even with every character escaped. */
#define LONGEST_PLAIN_VALUE (16 * KIB)
#define LONGEST_LINES_VALUE (128 * KIB)
#define KEPT_SCRATCH_BYTES (256 * KIB)

static bool refuse_type(struct text value, const char *wanted, struct fault *fault)
{
    static const char *const nouns[] = {
        [SCAN_ABSENT] = "nothing",   [SCAN_NULL] = "null",       [SCAN_BOOLEAN] = "a boolean",
        [SCAN_NUMBER] = "a number",  [SCAN_STRING] = "a string", [SCAN_ARRAY] = "an array",
        [SCAN_OBJECT] = "an object",
    };
    return REFUSE_VALUE(fault, "must be %s, not %s", wanted, nouns[scan_type_of(value)]);
}

/* `room` is sized for `most` bytes at first use, so that earlier strings in it do not move. */
static bool read_string(struct text value, struct buffer *room, size_t most, struct text *string,
                        struct fault *fault)
{
    if (scan_type_of(value) != SCAN_STRING)
        return refuse_type(value, "a string", fault);
    *string = (struct text){value.bytes + 1, value.length - 2};
    if (!memchr(string->bytes, '\\', string->length))
        return true;
    if (room->length == 0 && !buffer_room(room, most))
        return REFUSE_NO_MEMORY(fault);
    *string = scan_string(value, room->bytes + room->length);
    room->length += string->length;
    return true;
}

/* The joined text is never longer than the array, so it fits in `room` as a string would. */
static bool read_lines(struct text value, struct buffer *room, size_t most, struct text *lines,
                       struct fault *fault)
{
    static const char wanted[] = "a string or an array of strings";
    if (value.length > LONGEST_LINES_VALUE)
        return REFUSE_VALUE(fault, "is far too long, at over %zu bytes", LONGEST_LINES_VALUE);
    if (scan_type_of(value) == SCAN_STRING)
        return read_string(value, room, most, lines, fault);
    struct scanner scanner = scanner_of(value);
    if (!scan_open(&scanner, '['))
        return refuse_type(value, wanted, fault);
    if (room->length == 0 && !buffer_room(room, most))
        return REFUSE_NO_MEMORY(fault);
    const size_t start = room->length;
    while (scan_element(&scanner)) {
        const struct text item = scan_value(&scanner);
        if (scan_type_of(item) != SCAN_STRING)
            return refuse_type(item, wanted, fault);
        if (room->length > start)
            room->bytes[room->length++] = '\n';
        const struct text line = scan_string(item, room->bytes + room->length);
        if (text_trimmed(line).length == 0)
            return REFUSE_VALUE(fault, "has an empty item");
        memmove(room->bytes + room->length, line.bytes, line.length);
        room->length += line.length;
    }
    *lines = (struct text){room->bytes + start, room->length - start};
    return true;
}

static bool refuse_length(struct fault *fault)
{
    return REFUSE_VALUE(fault, "is far too long, at over %zu bytes", LONGEST_PLAIN_VALUE);
}

bool param_decode_pattern(struct scanner *patterns, struct buffer *room, struct text *pattern,
                          struct fault *fault)
{
    const struct text value = scan_short_value(patterns, LONGEST_PLAIN_VALUE);
    if (!value.bytes)
        return refuse_length(fault);
    return read_string(value, room, value.length, pattern, fault) && pattern_check(*pattern, fault);
}

static bool decode_word(const struct param *param, struct text word, int64_t *index,
                        struct fault *fault)
{
    for (*index = 0; param->words[*index]; ++*index)
        if (word.length > 0 && word.bytes[0] == param->words[*index][0] &&
            text_equal(word, text_of(param->words[*index])))
            return true;

    struct suggestion suggestion = {.typed = word};
    struct buffer choices = {0};
    for (const char *const *each = param->words; *each; each++) {
        suggestion_offer(&suggestion, *each);
        buffer_printf(&choices, "%s%s", each == param->words ? "" : each[1] ? ", " : " or ", *each);
    }
    (void)REFUSE_VALUE(fault, "must be %.*s, not \"%.*s\"%s", TEXT_ARGS(buffer_text(&choices)),
                       TEXT_ARGS(text_excerpt(word)), suggestion.hint);
    buffer_free(&choices);
    return false;
}

static bool decode_text(const struct param *param, union argument *argument, struct fault *fault)
{
    const struct text text = argument->text;
    switch (param->type) {
    case PARAM_NAME:
        return name_check(text, fault);
    case PARAM_GROUP:
        if (!name_check(text, fault))
            return false;
        return !name_group(text).bytes ||
               REFUSE_VALUE(fault, "a group is the part of a name before the first '/', and so "
                                   "cannot hold one");
    case PARAM_PATTERN:
        return pattern_check(text, fault);
    case PARAM_WORD:
        return decode_word(param, text, &argument->number, fault);
    case PARAM_DURATION:
        if (!duration_parse(text, &argument->number, fault))
            return false;
        return argument->number >= param->least ||
               REFUSE_VALUE(fault, "must be at least %" PRId64 "ms", param->least / MILLISECOND);
    case PARAM_SIGNED_DURATION:
        return duration_parse_signed(text, &argument->number, fault);
    case PARAM_FINE_DURATION:
        return duration_parse_fine(text, &argument->fine, fault);
    case PARAM_INSTANT:
        return instant_parse(text, &argument->instant, fault);
    default:
        return !memchr(text.bytes, '\0', text.length) || REFUSE_VALUE(fault, "cannot hold a NUL");
    }
}

static bool decode_integer(const struct param *param, struct text value, int64_t *integer,
                           struct fault *fault)
{
    if (scan_type_of(value) != SCAN_NUMBER)
        return refuse_type(value, "an integer", fault);
    if (scan_integer(value, integer) && *integer >= param->least && *integer <= param->most)
        return true;
    return REFUSE_VALUE(fault, "must be an integer from %" PRId64 " to %" PRId64 ", not %.*s",
                        param->least, param->most, TEXT_ARGS(text_excerpt(value)));
}

static bool decode_scale(const struct param *param, struct text value, int64_t *scale,
                         struct fault *fault)
{
    if (scan_type_of(value) != SCAN_NUMBER)
        return refuse_type(value, "a number", fault);
    /* Billionths are read just as the nanoseconds of a duration are. */
    if (duration_parse(value, scale, fault) && *scale >= param->least && *scale <= param->most)
        return true;
    return REFUSE_VALUE(fault, "must be from %g to %g, not %.*s", (double)param->least / SECOND,
                        (double)param->most / SECOND, TEXT_ARGS(text_excerpt(value)));
}

static bool decode_json(const struct param *param, struct text value, struct buffer *compacted,
                        struct text *json, struct fault *fault)
{
    *json = value;
    if (value.bytes[0] != '"' || memchr(value.bytes, '\\', value.length)) {
        emit_compact(compacted, value, (size_t)param->most);
        *json = buffer_text(compacted);
    }
    if (compacted->failed)
        return REFUSE_NO_MEMORY(fault);
    if (json->length <= (size_t)param->most || param->may_be_too_long)
        return true;
    return REFUSE(fault, FAULT_LIMIT, NULL,
                  "can be at most %" PRId64 " bytes as compact JSON, and this is longer",
                  param->most);
}

/* `argument` holds the value's JSON text, and is given what that means. */
static bool decode(struct arguments *arguments, const struct param *param, size_t params_length,
                   union argument *argument, struct fault *fault)
{
    const struct text value = argument->text;
    const enum scan_type type = scan_type_of(value);
    if (value.length > LONGEST_PLAIN_VALUE && param->type != PARAM_JSON &&
        param->type != PARAM_ARRAY && param->type != PARAM_PATTERNS && param->type != PARAM_LINES)
        return refuse_length(fault);
    switch (param->type) {
    case PARAM_BOOLEAN:
        argument->number = value.bytes[0] == 't';
        return type == SCAN_BOOLEAN || refuse_type(value, "true or false", fault);
    case PARAM_INTEGER:
        return decode_integer(param, value, &argument->number, fault);
    case PARAM_SCALE:
        return decode_scale(param, value, &argument->number, fault);
    case PARAM_JSON:
        return decode_json(param, value, &arguments->compacted[arguments->json_count++],
                           &argument->text, fault);
    case PARAM_ARRAY:
        return type == SCAN_ARRAY || refuse_type(value, "an array", fault);
    case PARAM_LINES:
        return read_lines(value, &arguments->unescaped, params_length, &argument->text, fault) &&
               decode_text(param, argument, fault);
    case PARAM_PATTERNS:
        return type == SCAN_STRING || type == SCAN_ARRAY ||
               refuse_type(value, "a pattern or an array of them", fault);
    case PARAM_DURATION:
    case PARAM_SIGNED_DURATION:
    case PARAM_FINE_DURATION:
    case PARAM_INSTANT:
        if (type == SCAN_NUMBER)
            return decode_text(param, argument, fault);
        if (type != SCAN_STRING)
            return refuse_type(value,
                               param->type == PARAM_INSTANT
                                   ? "Unix seconds or a string like \"2030-01-31T09:00:00Z\""
                                   : "seconds or a string like \"1h30m\"",
                               fault);
        break;
    default:
        break;
    }
    return read_string(value, &arguments->unescaped, params_length, &argument->text, fault) &&
           decode_text(param, argument, fault);
}

static inline int find_param(const struct method *method, struct text key)
{
    for (int i = 0; i < method->param_count; i++) {
        const struct text name = method->params[i].name;
        if (name.length == key.length && name.bytes[0] == key.bytes[0] && text_equal(name, key))
            return i;
    }
    return -1;
}

static bool refuse_unknown(const struct method *method, struct text key, struct fault *fault)
{
    struct suggestion suggestion = {.typed = key};
    struct buffer hint = {0};
    for (int i = 0; i < method->param_count; i++) {
        suggestion_offer(&suggestion, method->params[i].name.bytes);
        buffer_printf(&hint, "%s%s", i == 0 ? "; it takes " : ", ", method->params[i].name.bytes);
    }
    const struct text ending = suggestion.best ? text_of(suggestion.hint)
                               : hint.length   ? buffer_text(&hint)
                                               : TEXT("; it takes none");
    char param[sizeof fault->param] = "";
    memcpy(param, key.bytes, text_excerpt(key).length);
    fault_set(fault, FAULT_INVALID_PARAMS, param, "%s has no param \"%s\"%.*s", method->name.bytes,
              param, TEXT_ARGS(ending));
    buffer_free(&hint);
    return false;
}

static bool is_empty_array(struct text array)
{
    struct scanner scanner = scanner_of(array);
    return scan_open(&scanner, '[') && !scan_element(&scanner);
}

/* Notes each param's JSON text. Of a repeated one the last counts. */
static bool collect(struct arguments *arguments, const struct method *method,
                    const struct request *request, struct fault *fault)
{
    if (scan_type_of(request->params) == SCAN_ARRAY && !is_empty_array(request->params))
        return REFUSE_VALUE(fault, "params go by name: send an object, not an array");
    for (size_t i = 0; i < request->member_count; i++) {
        if (i == MOST_MEMBERS)
            return REFUSE_VALUE(fault, "params are repeated; give each only once");
        const struct member *member = &request->members[i];
        struct word_room room;
        /* A program tends to give the same params in the same order each time. */
        int index = arguments->last_indexes[i];
        if (index >= method->param_count ||
            !text_equal(method->params[index].name,
                        (struct text){member->key.bytes + 1, member->key.length - 2}))
            index = find_param(method, scan_word(member->key, &room));
        if (index < 0)
            return refuse_unknown(method, scan_word(member->key, &room), fault);
        arguments->last_indexes[i] = (uint8_t)index;
        arguments->values[index].text = member->value;
        arguments->given &= ~(UINT64_C(1) << index);
        arguments->given |= (uint64_t)(member->value.bytes[0] != 'n') << index;
    }
    return true;
}

bool arguments_decode(struct arguments *arguments, const struct method *method,
                      const struct request *request, struct fault *fault)
{
    if (arguments->params != method->params) {
        arguments->params = method->params;
        arguments->required = 0;
        for (int i = 0; i < method->param_count; i++)
            arguments->required |= (uint64_t)method->params[i].is_required << i;
    }
    arguments->given = 0;
    buffer_reset(&arguments->unescaped, KEPT_SCRATCH_BYTES);
    while (arguments->json_count > 0)
        buffer_reset(&arguments->compacted[--arguments->json_count], KEPT_SCRATCH_BYTES);
    if (!collect(arguments, method, request, fault))
        return false;

    for (uint64_t left = arguments->given | arguments->required; left; left &= left - 1) {
        const int i = __builtin_ctzll(left);
        const struct param *param = &method->params[i];
        if (!argument_given(arguments, i))
            return REFUSE_PARAM(fault, param->name.bytes, "%s needs the param \"%s\"",
                                method->name.bytes, param->name.bytes);
        if (!decode(arguments, param, request->params.length, &arguments->values[i], fault)) {
            fault_blame(fault, param->name.bytes);
            return false;
        }
    }
    return true;
}

void arguments_free(struct arguments *arguments)
{
    buffer_free(&arguments->unescaped);
    for (size_t i = 0; i < COUNT_OF(arguments->compacted); i++)
        buffer_free(&arguments->compacted[i]);
}

bool arguments_exclude(const struct arguments *arguments, int first, int second,
                       struct fault *fault)
{
    if (!argument_given(arguments, first) || !argument_given(arguments, second))
        return true;
    return REFUSE_PARAM(fault, argument_name(arguments, second), "give %s or %s, not both",
                        argument_name(arguments, first), argument_name(arguments, second));
}

static bool add_unset(const struct arguments *arguments, int count, struct text value,
                      uint64_t allowed, uint64_t *unset, struct fault *fault)
{
    if (scan_type_of(value) != SCAN_STRING)
        return REFUSE_PARAM(fault, "unset", "unset must be a list of the names of params");
    struct word_room room;
    struct suggestion suggestion = {.typed = scan_word(value, &room)};
    int index = 0;
    while (index < count && !text_equal(arguments->params[index].name, suggestion.typed))
        index++;
    if (index == count) {
        for (uint64_t left = allowed; left; left &= left - 1)
            suggestion_offer(&suggestion, argument_name(arguments, __builtin_ctzll(left)));
        return REFUSE_PARAM(fault, "unset", "there is no param \"%.*s\" to unset%s",
                            TEXT_ARGS(text_excerpt(suggestion.typed)), suggestion.hint);
    }
    *unset |= UINT64_C(1) << index;
    if (!(allowed >> index & 1))
        return REFUSE_PARAM(fault, "unset", "%s cannot be unset", argument_name(arguments, index));
    return !argument_given(arguments, index) ||
           REFUSE_PARAM(fault, "unset", "%s cannot be both given and unset",
                        argument_name(arguments, index));
}

bool arguments_read_unset(const struct arguments *arguments, int index, uint64_t allowed,
                          uint64_t *unset, struct fault *fault)
{
    *unset = 0;
    if (!argument_given(arguments, index))
        return true;
    struct scanner scanner = scanner_of(argument_text(arguments, index));
    scan_open(&scanner, '[');
    for (int count = 0; scan_element(&scanner); count++) {
        if (count == 2 * MOST_PARAMS)
            return REFUSE_PARAM(fault, "unset", "unset lists more names than there are params");
        if (!add_unset(arguments, index, scan_value(&scanner), allowed, unset, fault))
            return false;
    }
    return true;
}
