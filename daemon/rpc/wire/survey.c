#include "daemon/rpc/wire/survey.h"

#include <limits.h>
#include <stdlib.h>

#include "proto/reader.h"

#define STEP_BYTES (4 * KIB)

struct survey *survey_new(struct text line, const char *element)
{
    struct survey *survey = malloc(sizeof *survey + line.length / CHAR_BIT + 1);
    if (survey)
        *survey = (struct survey){
            .request = {.line = line, .is_too_long = line.length > LIMIT_LINE_BYTES},
            .at = element ? element : line.bytes,
            .end = line.bytes + line.length,
            .is_in_batch = element != NULL,
        };
    return survey;
}

static void note(struct survey *survey, struct flaw flaw)
{
    if (survey->request.flaw.kind == FLAW_NONE)
        survey->request.flaw = flaw;
    survey->request.is_broken |= flaw.kind == FLAW_BROKEN;
}

static void give_up(struct survey *survey, const char *lead)
{
    note(survey, (struct flaw){.kind = FLAW_BROKEN, .token = survey->at, .lead = lead});
    survey->state = SURVEY_HAS_ENDED;
}

static void note_in_string(struct survey *survey, enum flaw_kind kind, const char *lead)
{
    note(survey, (struct flaw){kind, survey->string, lead, survey->at, survey->oddities.half});
}

static struct text read_since(const struct survey *survey, const char *start)
{
    return (struct text){start, (size_t)(survey->at - start)};
}

static bool is_in_object(const struct survey *survey)
{
    const uint32_t index = survey->depth - 1;
    return survey->is_object[index / CHAR_BIT] >> index % CHAR_BIT & 1;
}

static void open_container(struct survey *survey, bool is_object)
{
    uint8_t *bits = &survey->is_object[survey->depth / CHAR_BIT];
    const uint32_t place = survey->depth % CHAR_BIT;
    const uint32_t outer = place == 0 ? 0 : *bits & ((1U << place) - 1);
    *bits = (uint8_t)(outer | (uint32_t)is_object << place);
    survey->request.is_object |= survey->depth == 0 && is_object;
    survey->depth++;
    survey->at++;
    survey->state = is_object ? SURVEY_AT_FIRST_KEY : SURVEY_AT_FIRST_ELEMENT;
}

/* A value that is not sound is left out of the request. */
static void end_value(struct survey *survey, bool is_sound)
{
    if (survey->depth == 1 && survey->member && is_sound)
        *survey->member = read_since(survey, survey->starts[0]);
    if (survey->depth == 2 && survey->param_key.bytes) {
        request_add_param(&survey->request, (struct member){survey->param_key,
                                                            read_since(survey, survey->starts[1])});
        survey->param_key = (struct text){0};
    }
    const bool is_last = survey->depth == 0 && survey->is_in_batch;
    survey->state = is_last ? SURVEY_HAS_ENDED : SURVEY_AFTER_VALUE;
}

static void end_key(struct survey *survey)
{
    struct request *request = &survey->request;
    const struct text key = read_since(survey, survey->string);
    if (survey->depth == 1) {
        survey->member = survey->is_string_broken ? NULL : request_member(request, key);
        if (survey->member == &request->params)
            request->member_count = 0;
    } else if (survey->depth == 2 && survey->member == &request->params) {
        survey->param_key = key;
    }
    survey->state = SURVEY_AT_COLON;
}

static void begin_string(struct survey *survey, enum survey_state state)
{
    survey->string = survey->at++;
    survey->is_string_broken = false;
    survey->oddities = (struct token_oddities){0};
    survey->state = state;
}

static void read_in_string(struct survey *survey, const char *pause)
{
    const bool is_key = survey->state == SURVEY_IN_KEY;
    survey->at = token_string_stop(survey->at, pause, survey->end, &survey->oddities);
    if (survey->at == survey->end) {
        note_in_string(survey, FLAW_BROKEN, "");
        survey->state = SURVEY_HAS_ENDED;
        return;
    }
    if (survey->at >= pause)
        return;
    if (*survey->at != '"') {
        note_in_string(survey, FLAW_BROKEN, "");
        survey->is_string_broken = true;
        survey->at++;
        return;
    }
    if (survey->oddities.half)
        note_in_string(survey, FLAW_HALF_SURROGATE, "");
    if (is_key && survey->oddities.has_nul)
        note_in_string(survey, FLAW_NUL_IN_KEY, "{");
    survey->at++;
    if (is_key)
        end_key(survey);
    else
        end_value(survey, !survey->is_string_broken);
}

static void begin_value(struct survey *survey, char next)
{
    const bool is_in_array = survey->depth > 0 && !is_in_object(survey);
    if (is_in_array && next == '\0') {
        give_up(survey, "[");
        return;
    }
    if (survey->depth + survey->is_in_batch >= LIMIT_NESTING)
        note(survey, (struct flaw){.kind = FLAW_TOO_DEEP, .token = survey->at, .lead = ""});
    else if (++survey->values > LIMIT_LINE_VALUES)
        survey->request.has_too_many_values = true;
    if (survey->depth == 1 || survey->depth == 2)
        survey->starts[survey->depth - 1] = survey->at;

    if (next == '{' || next == '[') {
        open_container(survey, next == '{');
    } else if (next == '"') {
        begin_string(survey, SURVEY_IN_STRING);
    } else {
        const char *end = token_literal_end(survey->at, survey->end);
        if (!end) {
            give_up(survey, "");
            return;
        }
        /* A number at the very end may have been cut short. */
        survey->at = end;
        end_value(survey, end < survey->end);
    }
}

static void close_container(struct survey *survey)
{
    survey->at++;
    survey->depth--;
    end_value(survey, true);
}

static void read_after_value(struct survey *survey, char next)
{
    if (survey->depth == 0) {
        if (survey->at < survey->end)
            give_up(survey, "[]");
        survey->state = SURVEY_HAS_ENDED;
        return;
    }
    const bool is_object = is_in_object(survey);
    if (next == ',') {
        survey->at++;
        survey->state = is_object ? SURVEY_AT_KEY : SURVEY_AT_VALUE;
    } else if (next == (is_object ? '}' : ']')) {
        close_container(survey);
    } else {
        give_up(survey, is_object ? "{\"\":[]" : "[[]");
    }
}

static void read_token(struct survey *survey)
{
    const enum survey_state state = survey->state;
    if (survey->at < survey->end && *survey->at <= ' ')
        survey->at = token_skip_spaces(survey->at, survey->end);
    const char next = read_peek((struct text){survey->at, (size_t)(survey->end - survey->at)});
    if (state == SURVEY_AFTER_VALUE) {
        read_after_value(survey, next);
    } else if ((state == SURVEY_AT_FIRST_ELEMENT && next == ']') ||
               (state == SURVEY_AT_FIRST_KEY && next == '}')) {
        close_container(survey);
    } else if (state == SURVEY_AT_VALUE || state == SURVEY_AT_FIRST_ELEMENT) {
        begin_value(survey, next);
    } else if (state == SURVEY_AT_COLON && next == ':') {
        survey->at++;
        survey->state = SURVEY_AT_VALUE;
    } else if (state == SURVEY_AT_COLON) {
        give_up(survey, "{\"\"");
    } else if (next == '"') {
        begin_string(survey, SURVEY_IN_KEY);
    } else {
        give_up(survey, "{\"\":[],");
    }
}

bool survey_step(struct survey *survey)
{
    const char *end = survey->end;
    const char *pause = (size_t)(end - survey->at) > STEP_BYTES ? survey->at + STEP_BYTES : end;
    while (survey->state != SURVEY_HAS_ENDED && (survey->at < pause || survey->at == end)) {
        if (survey->state == SURVEY_IN_KEY || survey->state == SURVEY_IN_STRING)
            read_in_string(survey, pause);
        else
            read_token(survey);
    }
    return survey->state != SURVEY_HAS_ENDED;
}

bool survey_found_batch(const struct survey *survey)
{
    const struct request *request = &survey->request;
    /* An empty array is not a batch but a bad request. */
    return !survey->is_in_batch && !request->is_object && survey->values > 1 &&
           !request->is_broken && !request->is_too_long && !request->has_too_many_values;
}
