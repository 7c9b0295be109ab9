#include "daemon/rpc/wire/parser.h"

#include <limits.h>
#include <stdlib.h>

#include "proto/reader.h"

#define STEP_BYTES (4 * KIB)

struct parser *parser_new(struct text line, const char *element)
{
    struct parser *parser = malloc(sizeof *parser + line.length / CHAR_BIT + 1);
    if (parser)
        *parser = (struct parser){
            .request = {.line = line, .is_too_long = line.length > LIMIT_LINE_BYTES},
            .at = element ? element : line.bytes,
            .end = line.bytes + line.length,
            .is_in_batch = element != NULL,
        };
    return parser;
}

static void note(struct parser *parser, struct syntax_error error)
{
    if (!parser->request.error.at)
        parser->request.error = error;
}

static void note_broken(struct parser *parser, const char *problem)
{
    if (parser->at == parser->end)
        problem = "the line ends too soon; a request must fit on one line";
    note(parser, (struct syntax_error){.at = parser->at, .problem = problem});
    parser->request.is_broken = true;
}

static void give_up(struct parser *parser, const char *problem)
{
    note_broken(parser, problem);
    parser->state = PARSER_HAS_ENDED;
}

static struct text read_since(const struct parser *parser, const char *start)
{
    return (struct text){start, (size_t)(parser->at - start)};
}

static bool is_in_object(const struct parser *parser)
{
    const uint32_t index = parser->depth - 1;
    return parser->is_object[index / CHAR_BIT] >> index % CHAR_BIT & 1;
}

static void open_container(struct parser *parser, bool is_object)
{
    uint8_t *bits = &parser->is_object[parser->depth / CHAR_BIT];
    const uint32_t place = parser->depth % CHAR_BIT;
    const uint32_t outer = place == 0 ? 0 : *bits & ((1U << place) - 1);
    *bits = (uint8_t)(outer | (uint32_t)is_object << place);
    parser->request.is_object |= parser->depth == 0 && is_object;
    parser->depth++;
    parser->at++;
    parser->state = is_object ? PARSER_AT_FIRST_KEY : PARSER_AT_FIRST_ELEMENT;
}

/* A value that is not sound is left out of the request. */
static void end_value(struct parser *parser, bool is_sound)
{
    if (parser->depth == 1 && parser->member && is_sound)
        *parser->member = read_since(parser, parser->starts[0]);
    if (parser->depth == 2 && parser->param_key.bytes) {
        request_add_param(&parser->request, (struct member){parser->param_key,
                                                            read_since(parser, parser->starts[1])});
        parser->param_key = (struct text){0};
    }
    const bool is_last = parser->depth == 0 && parser->is_in_batch;
    parser->state = is_last ? PARSER_HAS_ENDED : PARSER_AFTER_VALUE;
}

static void end_key(struct parser *parser)
{
    struct request *request = &parser->request;
    const struct text key = read_since(parser, parser->string);
    if (parser->depth == 1) {
        parser->member = parser->is_string_broken ? NULL : request_member(request, key);
        if (parser->member == &request->params)
            request->member_count = 0;
    } else if (parser->depth == 2 && parser->member == &request->params) {
        parser->param_key = key;
    }
    parser->state = PARSER_AT_COLON;
}

static void begin_string(struct parser *parser, enum parser_state state)
{
    parser->string = parser->at++;
    parser->is_string_broken = false;
    parser->oddities = (struct token_oddities){0};
    parser->state = state;
}

static void read_in_string(struct parser *parser, const char *pause)
{
    const bool is_key = parser->state == PARSER_IN_KEY;
    parser->at = token_string_stop(parser->at, pause, parser->end, &parser->oddities);
    if (parser->at == parser->end) {
        give_up(parser, NULL);
        return;
    }
    if (parser->at >= pause)
        return;
    if (*parser->at != '"') {
        note_broken(parser, *parser->at == '\\'          ? "an invalid escape"
                            : (uint8_t)*parser->at < ' ' ? "a control character must be escaped"
                                                         : "text must be valid UTF-8");
        parser->is_string_broken = true;
        parser->at++;
        return;
    }
    if (parser->oddities.half)
        note(parser,
             (struct syntax_error){parser->oddities.half, "half of a surrogate pair", true});
    if (is_key && parser->oddities.has_nul)
        note(parser, (struct syntax_error){parser->string, "a key cannot hold \\u0000", false});
    parser->at++;
    if (is_key)
        end_key(parser);
    else
        end_value(parser, !parser->is_string_broken);
}

static void begin_value(struct parser *parser, char next)
{
    if (parser->depth + parser->is_in_batch >= LIMIT_NESTING)
        note(parser, (struct syntax_error){parser->at, "nesting is limited to 2048 levels", false});
    else if (++parser->values > LIMIT_LINE_VALUES)
        parser->request.has_too_many_values = true;
    if (parser->depth == 1 || parser->depth == 2)
        parser->starts[parser->depth - 1] = parser->at;

    if (next == '{' || next == '[') {
        open_container(parser, next == '{');
    } else if (next == '"') {
        begin_string(parser, PARSER_IN_STRING);
    } else {
        const char *end = token_literal_end(parser->at, parser->end);
        if (!end) {
            give_up(parser, "expected a value");
            return;
        }
        /* A number at the very end may have been cut short. */
        parser->at = end;
        end_value(parser, end < parser->end);
    }
}

static void close_container(struct parser *parser)
{
    parser->at++;
    parser->depth--;
    end_value(parser, true);
}

static void read_after_value(struct parser *parser, char next)
{
    if (parser->depth == 0) {
        if (parser->at < parser->end)
            give_up(parser, "expected the end; send one request on each line");
        parser->state = PARSER_HAS_ENDED;
        return;
    }
    const bool is_object = is_in_object(parser);
    if (next == ',') {
        parser->at++;
        parser->state = is_object ? PARSER_AT_KEY : PARSER_AT_VALUE;
    } else if (next == (is_object ? '}' : ']')) {
        close_container(parser);
    } else {
        give_up(parser, is_object ? "expected ',' or '}'" : "expected ',' or ']'");
    }
}

static void read_token(struct parser *parser)
{
    const enum parser_state state = parser->state;
    if (parser->at < parser->end && *parser->at <= ' ')
        parser->at = token_skip_spaces(parser->at, parser->end);
    const char next = read_peek((struct text){parser->at, (size_t)(parser->end - parser->at)});
    if (state == PARSER_AFTER_VALUE) {
        read_after_value(parser, next);
    } else if ((state == PARSER_AT_FIRST_ELEMENT && next == ']') ||
               (state == PARSER_AT_FIRST_KEY && next == '}')) {
        close_container(parser);
    } else if (state == PARSER_AT_VALUE || state == PARSER_AT_FIRST_ELEMENT) {
        begin_value(parser, next);
    } else if (state == PARSER_AT_COLON && next == ':') {
        parser->at++;
        parser->state = PARSER_AT_VALUE;
    } else if (state == PARSER_AT_COLON) {
        give_up(parser, "expected ':'");
    } else if (next == '"') {
        begin_string(parser, PARSER_IN_KEY);
    } else {
        give_up(parser, "expected a key in double quotes");
    }
}

bool parser_step(struct parser *parser)
{
    const char *end = parser->end;
    const char *pause = (size_t)(end - parser->at) > STEP_BYTES ? parser->at + STEP_BYTES : end;
    while (parser->state != PARSER_HAS_ENDED && (parser->at < pause || parser->at == end)) {
        if (parser->state == PARSER_IN_KEY || parser->state == PARSER_IN_STRING)
            read_in_string(parser, pause);
        else
            read_token(parser);
    }
    return parser->state != PARSER_HAS_ENDED;
}

bool parser_found_batch(const struct parser *parser)
{
    const struct request *request = &parser->request;
    /* An empty array is not a batch but a bad request. */
    return !parser->is_in_batch && !request->is_object && parser->values > 1 &&
           !request->is_broken && !request->is_too_long && !request->has_too_many_values;
}
