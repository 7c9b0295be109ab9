#include "daemon/rpc/wire/request.h"

#include "proto/suggest.h"

_Static_assert(QUICK_LINE_BYTES <= LIMIT_LINE_VALUES, "only the parser counts values");

static void read_params(struct scanner *scanner, struct request *request)
{
    request->member_count = 0;
    if (!scan_open(scanner, '{')) {
        request->params = scan_value(scanner);
        return;
    }
    const char *start = scanner->at - 1;
    for (struct member member; scan_member(scanner, &member.key);) {
        member.value = scan_value(scanner);
        request_add_param(request, member);
    }
    request->params = (struct text){start, (size_t)(scanner->at - start)};
}

static inline struct text *member_called(struct request *request, struct text name)
{
    return text_equal(name, TEXT("jsonrpc"))  ? &request->version
           : text_equal(name, TEXT("id"))     ? &request->id
           : text_equal(name, TEXT("method")) ? &request->method
           : text_equal(name, TEXT("params")) ? &request->params
                                              : NULL;
}

struct text *request_member(struct request *request, struct text key)
{
    struct word_room room;
    struct text *member = member_called(request, (struct text){key.bytes + 1, key.length - 2});
    if (!member)
        member = member_called(request, scan_word(key, &room));
    if (!member)
        request->stray_key = key;
    return member;
}

/* As one function, it keeps the scanner in registers. */
__attribute__((flatten)) bool request_read(struct request *request, struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    if ((size_t)(ahead.end - ahead.at) > QUICK_LINE_BYTES)
        ahead.end = ahead.at + QUICK_LINE_BYTES;
    request_clear(request);
    request->is_object = scan_open(&ahead, '{');
    if (!request->is_object)
        return false;
    for (struct text key; scan_member(&ahead, &key);) {
        struct text *member = request_member(request, key);
        if (member == &request->params)
            read_params(&ahead, request);
        else if (member)
            *member = scan_value(&ahead);
        else
            scan_value(&ahead);
    }
    if (!ahead.has_flaw)
        scanner->at = ahead.at;
    return !ahead.has_flaw;
}

void request_read_tail(struct request *request, struct text tail)
{
    const char *end = tail.bytes + tail.length;
    const char *at = tail.length > LINE_TAIL_BYTES ? end - LINE_TAIL_BYTES : tail.bytes;
    request_clear(request);
    request->is_object = true;
    request->is_too_long = true;
    /* Only from a comma of the outermost object do members lead to the end of the line. */
    for (; (at = memchr(at, ',', (size_t)(end - at))); at++) {
        struct scanner scanner = {.at = at, .end = end, .depth = 1};
        struct text id = {0};
        for (struct text key; scan_member(&scanner, &key);) {
            const struct text value = scan_value(&scanner);
            id = text_equal(key, TEXT("\"id\"")) ? value : id;
        }
        if (scan_finished(&scanner) && !scanner.has_flaw) {
            request->id = id;
            return;
        }
    }
}

#define REFUSE_REQUEST(fault, ...) REFUSE(fault, FAULT_INVALID_REQUEST, NULL, __VA_ARGS__)

static bool check_envelope(struct request *request, struct fault *fault)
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
    return true;
}

/* Libraries add members of their own, for tracing say. Only a slip for "params" is refused, since
 * the call would otherwise go ahead with none. */
static bool check_stray_key(const struct request *request, struct fault *fault)
{
    struct word_room room;
    struct suggestion suggestion = {.typed = scan_word(request->stray_key, &room)};
    suggestion_offer(&suggestion, "params");
    return !suggestion.best ||
           REFUSE_REQUEST(fault, "a request has no member \"%.*s\"; did you mean \"params\"?",
                          TEXT_ARGS(suggestion.typed));
}

/* The param in whose value `at` lies, or NULL. */
static const struct member *param_at(const struct request *request, const char *at)
{
    for (size_t i = 0; i < request->member_count && i < MOST_MEMBERS; i++) {
        const struct text value = request->members[i].value;
        if (at >= value.bytes && at < value.bytes + value.length)
            return &request->members[i];
    }
    return NULL;
}

/* Counts the bytes that do not continue a character, eight at a time, as a line can be long. */
static size_t count_characters(const char *at, const char *end)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    size_t count = 0;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        count += (size_t)(((~word >> 7 | word >> 6) & ones) * ones >> 56);
    }
    for (; at < end; at++)
        count += ((uint8_t)*at & 0xc0) != 0x80;
    return count;
}

static bool refuse_syntax(const struct request *request, struct fault *fault)
{
    const struct syntax_error *error = &request->error;
    const bool is_half = error->is_half_surrogate && !request->is_broken;
    const struct member *param = is_half ? param_at(request, error->at) : NULL;
    if (!param)
        return REFUSE(fault, FAULT_PARSE_ERROR, NULL, "invalid JSON at column %zu: %s",
                      count_characters(request->line.bytes, error->at) + 1, error->problem);
    struct word_room room;
    char name[sizeof fault->param] = "";
    const struct text key = text_excerpt(scan_word(param->key, &room));
    memcpy(name, key.bytes, key.length);
    return REFUSE_PARAM(fault, name,
                        "%s holds %.6s, which is half of a surrogate pair; text may have been cut "
                        "inside a character",
                        name, error->at);
}

bool request_check(struct request *request, bool *wants_reply, struct fault *fault)
{
    const bool has_envelope = check_envelope(request, fault);
    *wants_reply = request->id.bytes || !has_envelope || request->is_broken || request->is_too_long;
    if (request->is_too_long)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "a line can be at most %zu bytes long; the rest of this one is discarded",
                      LIMIT_LINE_BYTES);
    if (request->has_too_many_values)
        return REFUSE(fault, FAULT_LIMIT, NULL,
                      "a line can hold at most %d JSON values; send less in each line",
                      LIMIT_LINE_VALUES);
    if (request->error.at)
        return refuse_syntax(request, fault);
    return has_envelope &&
           (!request->stray_key.bytes || request->params.bytes || check_stray_key(request, fault));
}
