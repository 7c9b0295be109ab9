#include "daemon/rpc/wire/request.h"

#include "daemon/rpc/wire/flaw.h"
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

enum line_kind request_read_line(struct text line, struct request *request, struct scanner *batch,
                                 struct fault *fault)
{
    struct scanner scanner = scanner_of(line);
    scanner.most_values = LIMIT_LINE_VALUES;
    read_request(&scanner, request);
    if (scanner.values > LIMIT_LINE_VALUES) {
        fault_set(fault, FAULT_LIMIT, NULL,
                  "a line can hold at most %d JSON values; send less in each line",
                  LIMIT_LINE_VALUES);
        return LINE_IS_BAD;
    }
    if (!scan_finished(&scanner) || scanner.flaw.kind != SCAN_FLAWLESS) {
        flaw_explain(line, &scanner.flaw, fault);
        return LINE_IS_BAD;
    }
    if (request->is_object)
        return LINE_IS_REQUEST;
    *batch = scanner_of(line);
    /* An empty array is not a batch but a bad request. */
    const bool is_batch = scanner.values > 1 && scan_open(batch, '[');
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
