#include "daemon/rpc/wire/request.h"

#include <jansson.h>
#include <stdlib.h>

#include "proto/protocol.h"
#include "proto/suggest.h"

static void read_params(struct scanner *scanner, struct request *request)
{
    request->member_count = 0;
    if (!scan_open(scanner, '{')) {
        request->params = scan_value(scanner);
        return;
    }
    const char *start = scanner->at - 1;
    for (struct member member; scan_member(scanner, &member.key); request->member_count++) {
        member.value = scan_value(scanner);
        if (request->member_count < MOST_MEMBERS)
            request->members[request->member_count] = member;
    }
    request->params = (struct text){start, (size_t)(scanner->at - start)};
}

/* The member that a quoted key names, or NULL. */
static inline struct text *member_for(struct request *request, struct text key)
{
    return text_equal(key, TEXT("jsonrpc"))  ? &request->version
           : text_equal(key, TEXT("id"))     ? &request->id
           : text_equal(key, TEXT("method")) ? &request->method
           : text_equal(key, TEXT("params")) ? &request->params
                                             : NULL;
}

static void read_request(struct scanner *scanner, struct request *request)
{
    memset(request, 0, offsetof(struct request, members));
    request->is_object = scan_open(scanner, '{');
    if (!request->is_object) {
        scan_value(scanner);
        return;
    }
    for (struct text key; scan_member(scanner, &key);) {
        struct word_room room;
        struct text *member = member_for(request, (struct text){key.bytes + 1, key.length - 2});
        if (!member)
            member = member_for(request, scan_word(key, &room));
        if (member == &request->params) {
            read_params(scanner, request);
        } else if (member) {
            *member = scan_value(scanner);
        } else {
            request->stray_key = key;
            scan_value(scanner);
        }
    }
}

/* Counts the values of valid JSON, and does no harm on any other text. */
static size_t count_values(struct text line)
{
    size_t count = 1;
    bool in_string = false;
    bool just_opened = false;
    for (size_t i = 0; i < line.length; i++) {
        const char byte = line.bytes[i];
        if (in_string) {
            i += byte == '\\';
            in_string = byte != '"';
        } else if (byte != ' ' && byte != '\t' && byte != '\r') {
            count += byte == ',' || (just_opened && byte != ']' && byte != '}');
            just_opened = byte == '[' || byte == '{';
            in_string = byte == '"';
        }
    }
    return count;
}

static bool refuse_size(struct fault *fault)
{
    return REFUSE(fault, FAULT_LIMIT, NULL,
                  "a line can hold at most %d JSON values; send less in each line",
                  LIMIT_LINE_VALUES);
}

static const char *advice_for(const json_error_t *error, struct text line)
{
    switch (json_error_code(error)) {
    case json_error_stack_overflow:
        return "; nesting is limited to 2048 levels";
    case json_error_numeric_overflow:
        return "; an integer must fit in 64 bits, signed, and any other number in a double";
    case json_error_invalid_utf8:
        return "; text must be valid UTF-8";
    case json_error_null_byte_in_key:
        return "; a key cannot hold \\u0000";
    case json_error_end_of_input_expected:
        return "; send one request on each line";
    default: {
        const char last = line.bytes[line.length - 1];
        const bool stops_short =
            json_error_code(error) == json_error_premature_end_of_input ||
            ((size_t)error->position >= line.length && last != '}' && last != ']');
        return stops_short ? "; a request must fit on one line" : "";
    }
    }
}

/* jansson reports some failed allocations as bad syntax, and passes over others. */
static bool jansson_ran_out;

static void *allocate_for_jansson(size_t size)
{
    void *memory = malloc(size);
    jansson_ran_out |= !memory;
    return memory;
}

static bool vet(struct text line, struct fault *fault)
{
    /* jansson takes a hundred bytes or more for each value, so they are counted first. */
    if (line.length > LIMIT_LINE_VALUES && count_values(line) > LIMIT_LINE_VALUES)
        return refuse_size(fault);
    json_error_t error;
    jansson_ran_out = false;
    json_set_alloc_funcs(allocate_for_jansson, free);
    json_t *parsed = json_loadb(line.bytes, line.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    const bool is_valid = parsed != NULL;
    json_decref(parsed);
    if (jansson_ran_out)
        return REFUSE_NO_MEMORY(fault);
    if (is_valid)
        return true;
    return REFUSE(fault, FAULT_PARSE_ERROR, NULL, "invalid JSON at column %d: %s%s",
                  error.column > 0 ? error.column : 1, error.text, advice_for(&error, line));
}

static bool scan_line(struct scanner *scanner, struct request *request)
{
    read_request(scanner, request);
    return scan_finished(scanner);
}

enum line_kind request_read_line(struct text line, struct request *request, struct scanner *batch,
                                 struct fault *fault)
{
    struct scanner scanner = scanner_of(line, false);
    if (!scan_line(&scanner, request)) {
        if (!vet(line, fault))
            return LINE_IS_BAD;
        scanner = scanner_of(line, true);
        /* jansson lets a NUL byte pass after a number or a word. */
        if (!scan_line(&scanner, request)) {
            fault_set(fault, FAULT_PARSE_ERROR, NULL, "invalid JSON at column %zu: a NUL byte",
                      strnlen(line.bytes, line.length) + 1);
            return LINE_IS_BAD;
        }
    }
    if (scanner.values > LIMIT_LINE_VALUES) {
        refuse_size(fault);
        return LINE_IS_BAD;
    }
    *batch = scanner_of(line, true);
    /* An empty array is not a batch but a bad request. */
    const bool is_batch = !request->is_object && scanner.values > 1 && scan_open(batch, '[');
    return is_batch ? LINE_IS_BATCH : LINE_IS_REQUEST;
}

bool request_next_in_batch(struct scanner *batch, struct request *request)
{
    if (!scan_element(batch))
        return false;
    read_request(batch, request);
    return true;
}

#define REFUSE_REQUEST(fault, ...) REFUSE(fault, FAULT_INVALID_REQUEST, NULL, __VA_ARGS__)

/* Libraries add members of their own, for tracing say. Only a slip for one of ours is refused. */
static bool check_stray_key(const struct request *request, struct fault *fault)
{
    struct word_room room;
    struct suggestion suggestion = {.typed = scan_word(request->stray_key, &room)};
    if (!request->params.bytes)
        suggestion_offer(&suggestion, "params");
    if (!request->id.bytes)
        suggestion_offer(&suggestion, "id");
    if (!suggestion.best)
        return true;
    return REFUSE_REQUEST(fault, "a request has no member \"%.*s\"; did you mean \"%s\"?",
                          TEXT_ARGS(suggestion.typed), suggestion.best);
}

bool request_check(struct request *request, struct fault *fault)
{
    struct word_room room;
    const enum scan_type id = scan_type_of(request->id);
    const enum scan_type params = scan_type_of(request->params);
    if (!request->is_object)
        return REFUSE_REQUEST(fault, "a request is an object, and a batch an array of one or more");
    if (id == SCAN_BOOLEAN || id == SCAN_ARRAY || id == SCAN_OBJECT) {
        request->id = (struct text){0};
        return REFUSE_REQUEST(fault, "\"id\" must be a string, a number or null");
    }
    if (!text_equal(request->version, TEXT("\"2.0\"")) &&
        (scan_type_of(request->version) != SCAN_STRING ||
         !text_equal(scan_word(request->version, &room), TEXT("2.0"))))
        return REFUSE_REQUEST(fault, "a request needs \"jsonrpc\":\"2.0\"");
    if (scan_type_of(request->method) != SCAN_STRING)
        return REFUSE_REQUEST(fault, "a request needs a \"method\" that is a string");
    if (params == SCAN_BOOLEAN || params == SCAN_NUMBER || params == SCAN_STRING)
        return REFUSE_REQUEST(fault, "\"params\" must be an object");
    return !request->stray_key.bytes || check_stray_key(request, fault);
}
