#include "client/cli/text/template.h"

#include <stdlib.h>

#include "client/cli/command.h"
#include "proto/emit.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz_"
#define KEY_CHARACTERS LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"

static const char *const *const times = WORDS("remaining", "elapsed");
/* The members of a timer that are no params. */
static const char *const *const others =
    WORDS("id", "state", "group_paused", "due", "seq", "attempt", "skipped", "last_run", "percent",
          "failures", "last_ok", "job", "jobs", "zone_missing", "last_skip", "overdue",
          "not_started", "head_missing", "delay", "nominal");
/* The objects among them whose members are known. Those of a payload or a result are the user's. */
static const char *const *const of_run =
    WORDS("started", "ended", "ok", "failure", "result", "result_dropped", "count", "host");
static const char *const *const of_skip = WORDS("seq", "count", "due", "reason");
static const char *const *const of_job = WORDS("state", "since", "next_attempt", "progress", "seq",
                                               "host", "held_by", "holder", "attempt", "unserved");

struct placeholder {
    size_t length; /* 0 if none starts here */
    struct phrase field;
    struct phrase path; /* within the field, such as ".result.exit" */
    struct phrase unit;
};

static struct placeholder placeholder_at(const char *at)
{
    const size_t field = at[0] == '{' ? strspn(at + 1, LETTERS) : 0;
    if (field == 0)
        return (struct placeholder){0};
    const char *path = at + 1 + field;
    const char *colon = path;
    while (*colon == '.' && strspn(colon + 1, KEY_CHARACTERS) > 0)
        colon += 1 + strspn(colon + 1, KEY_CHARACTERS);
    const size_t unit = *colon == ':' ? 1 + strspn(colon + 1, LETTERS) : 0;
    if (colon[unit] != '}')
        return (struct placeholder){0};
    return (struct placeholder){
        (size_t)(colon - at) + unit + 1, phrase_of("%.*s", (int)field, at + 1),
        phrase_of("%.*s", (int)(colon - path), path), phrase_of("%.*s", (int)unit, colon)};
}

/* The length of the {{field}} that starts here, or 0. */
static size_t escape_at(const char *at)
{
    const size_t inner = at[0] == '{' ? placeholder_at(at + 1).length : 0;
    return inner > 0 && at[1 + inner] == '}' ? inner + 2 : 0;
}

static bool is_among(const char *const *words, struct suggestion *suggestion)
{
    for (; *words; words++) {
        if (text_equal(text_of(*words), suggestion->typed))
            return true;
        suggestion_offer(suggestion, *words);
    }
    return false;
}

static bool is_param(struct suggestion *suggestion)
{
    for (int i = 0; i < TIMER_PARAM_COUNT; i++)
        if (!timer_params[i].is_request_only &&
            is_among(WORDS(timer_params[i].name.bytes), suggestion))
            return true;
    return false;
}

static bool check_path(const char *field, const char *path)
{
    if (!path[0] || strcmp(field, "payload") == 0 || strcmp(field, "jobs") == 0)
        return true;
    const char *const *members = strcmp(field, "last_run") == 0    ? of_run
                                 : strcmp(field, "job") == 0       ? of_job
                                 : strcmp(field, "last_skip") == 0 ? of_skip
                                                                   : NULL;
    struct suggestion suggestion = {.typed = {path + 1, strcspn(path + 1, ".")}};
    if (members && is_among(members, &suggestion))
        return true;
    return FAIL(false, "--format: a timer has no field {%s%s}%s", field, path,
                suggestion.best ? phrase_of("; did you mean {%s.%s}?", field, suggestion.best).text
                                : "");
}

static bool check_placeholder(const struct placeholder *placeholder)
{
    const char *field = placeholder->field.text;
    const char *unit = placeholder->unit.text;
    struct suggestion suggestion = {.typed = text_of(field)};
    const bool is_time = is_among(times, &suggestion);
    if (!is_time && !is_param(&suggestion) && !is_among(others, &suggestion))
        return FAIL(false, "--format: a timer has no field {%s}%s", field,
                    suggestion.best ? phrase_of("; did you mean {%s}?", suggestion.best).text
                                    : "; try {name}, {state}, {remaining} or {payload}");
    if (unit[0] && (!is_time || strcmp(unit, ":s") != 0))
        return FAIL(false,
                    "--format: cannot show {%s%s}; only remaining and elapsed take a unit, :s",
                    field, unit);
    return check_path(field, placeholder->path.text);
}

bool template_check(const char *template)
{
    for (const char *at = template; *at; at += escape_at(at) ? escape_at(at) : 1) {
        const struct placeholder placeholder = placeholder_at(at);
        if (placeholder.length > 0 && !check_placeholder(&placeholder))
            return false;
    }
    return true;
}

/* Follows a path of keys and of indexes into arrays. The result is absent if that leads nowhere. */
static struct text value_at(struct text value, const char *path)
{
    for (; *path == '.'; path += 1 + strcspn(path + 1, ".")) {
        const struct phrase key = phrase_of("%.*s", (int)strcspn(path + 1, "."), path + 1);
        if (scan_type_of(value) != SCAN_ARRAY) {
            value = scan_find(value, key.text);
            continue;
        }
        char *end;
        long index = strtol(key.text, &end, 10);
        for (struct scanner items = items_of(value); items_next(&items, &value);)
            if (*end == '\0' && index-- == 0)
                break;
    }
    return value;
}

static void render_placeholder(struct buffer *out, const struct placeholder *placeholder,
                               struct text timer)
{
    const char *field = placeholder->field.text;
    const bool is_remaining = strcmp(field, "remaining") == 0;
    if (strcmp(field, "percent") == 0) {
        /* Without the nudge, 29 of 100 would be rounded down to 28. */
        emit_integer(out, (int64_t)(100 * timer_progress(timer, 0) + 1e-9));
        return;
    }
    if (!is_remaining && strcmp(field, "elapsed") != 0) {
        const struct text value = value_at(scan_find(timer, field), placeholder->path.text);
        AUTO(buffer) bare = {0};
        if (scan_type_of(value) > SCAN_NULL)
            add_bare(&bare, value);
        add_visible(out, buffer_text(&bare));
        return;
    }
    const nanos time = field_seconds(timer, field);
    const int64_t seconds = is_remaining ? seconds_left(time) : time / SECOND;
    if (placeholder->unit.text[0])
        emit_integer(out, seconds);
    else
        buffer_add(out, text_of(format_stopwatch(seconds).text));
}

void template_render(struct buffer *out, const char *template, struct text timer)
{
    for (const char *at = template; *at;) {
        const size_t escape = escape_at(at);
        const struct placeholder placeholder = placeholder_at(at);
        if (escape > 0) {
            buffer_add(out, (struct text){at + 1, escape - 2});
            at += escape;
        } else if (placeholder.length > 0) {
            render_placeholder(out, &placeholder, timer);
            at += placeholder.length;
        } else {
            buffer_add_byte(out, *at++);
        }
    }
}
