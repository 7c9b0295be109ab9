#include "client/cli/schedule/difference.h"

#include <inttypes.h>

#include "client/cli/schedule/params.h"

#define NOT_KEYS                                                                                   \
    (PARAM_BIT(NAME) | PARAM_BIT(PAUSED) | PARAM_BIT(IF_EXISTS) | PARAM_BIT(DRY_RUN) |             \
     PARAM_BIT(PAYLOAD) | PARAM_BIT(SOURCE))

static void set_key(json_t *keys, const char *key, struct text value)
{
    json_object_set_new_nocheck(keys, key,
                                allocated(json_stringn_nocheck(value.bytes, value.length)));
}

static void set_bare(json_t *keys, const char *key, struct text value)
{
    AUTO(buffer) text = bare_of(value);
    set_key(keys, key, buffer_text(&text));
}

static void set_payload(json_t *keys, struct text value)
{
    if (value.bytes)
        set_bare(keys, scan_type_of(value) == SCAN_STRING ? "payload" : "payload-json", value);
}

static void set_words(json_t *keys, struct text argv)
{
    struct text words[4];
    struct scanner items = items_of(argv);
    size_t count = 0;
    while (count < COUNT_OF(words) && items_next(&items, &words[count]))
        count++;
    if (count == 3 && value_is(words[0], COMMAND_SHELL_PATH) && value_is(words[1], "-c"))
        set_bare(keys, "shell", words[2]);
    else
        set_key(keys, "command", argv);
}

static void set_variables(json_t *keys, struct text variables)
{
    FOR_EACH_MEMBER (name, value, variables) {
        AUTO(buffer) key = {0};
        buffer_add(&key, TEXT("env."));
        add_bare(&key, name);
        set_bare(keys, string_of(&key), value);
    }
}

static void set_command(json_t *keys, struct text json)
{
    const struct command_payload job = command_payload_read(json);
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++) {
        const struct command_key *key = &command_keys[id];
        const struct text value = job.values[id];
        if (!value.bytes)
            continue;
        if (id == COMMAND_KEY_ARGV)
            set_words(keys, value);
        else if (id == COMMAND_KEY_PAYLOAD)
            set_payload(keys, value);
        else if (key->type == COMMAND_VARIABLES && scan_type_of(value) == SCAN_OBJECT)
            set_variables(keys, value);
        else if (key->type == COMMAND_DURATION)
            set_key(keys, key->flag, text_of(format_span_exactly(seconds_of(value)).text));
        else
            set_bare(keys, key->flag, value);
    }
    const struct phrase unknown = phrase_of("%.*s", TEXT_ARGS(job.unknown));
    if (job.unknown.bytes)
        set_key(keys, unknown.text, TEXT("(unknown)"));
}

static struct phrase exact_date(nanos time)
{
    return time % SECOND == 0 ? format_date(time)
                              : phrase_of("%s and %s", format_date(time).text,
                                          format_span_exactly(time % SECOND).text);
}

json_t *difference_keys(struct text timer)
{
    json_t *keys = allocated(json_object());
    struct text values[TIMER_PARAM_COUNT + 1] = {0};
    uint64_t given = 0;
    FOR_EACH_MEMBER (name, member, timer) {
        const uint64_t bit = param_set_named(scan_word(name, &(struct word_room){0}));
        values[__builtin_ctzll(bit)] = member;
        given |= scan_type_of(member) == SCAN_NULL ? 0 : bit;
    }
    for (enum timer_param id = 0; id < TIMER_PARAM_COUNT; id++) {
        if (!((given & ~NOT_KEYS) >> id & 1))
            continue;
        const struct text value = values[id];
        const char *key = timer_flags_get(id)->name;
        nanos span;
        if (params_is_default(id, value, given) ||
            (id == TIMER_PARAM_TZ && value_is(value, "local")))
            continue;
        if (timer_params[id].type == PARAM_DURATION && command_payload_duration(value, &span))
            set_key(keys, key, text_of(format_span_exactly(span).text));
        else if (timer_params[id].type == PARAM_INSTANT)
            set_key(keys, key, text_of(exact_date(seconds_of(value)).text));
        else
            set_bare(keys, key, value);
    }
    const struct text payload = values[TIMER_PARAM_PAYLOAD];
    if (timer_is_command(timer))
        set_command(keys, payload);
    else
        set_payload(keys, payload);
    return keys;
}

/* Every key that is no param's is a part of the payload. */
static enum timer_param param_of(const char *key)
{
    for (enum timer_param id = 0; id < TIMER_PARAM_COUNT; id++)
        if (strcmp(timer_flags_get(id)->name, key) == 0)
            return id;
    return TIMER_PARAM_PAYLOAD;
}

/* A key's value, or the default that the daemon would show. NULL if there is neither. */
static json_t *value_of(json_t *keys, const char *key)
{
    const struct param *param = &timer_params[param_of(key)];
    json_t *value = json_object_get(keys, key);
    /* A variable may be a password, and reports end up in the logs of deploys. */
    if (value && strncmp(key, "env.", strlen("env.")) == 0)
        return json_string("(hidden)");
    if (value || !keys || !param->is_always_shown ||
        (param->needs_queue && !json_object_get(keys, "queue")))
        return json_incref(value);
    return json_string(param->type == PARAM_WORD ? param->words[param->fallback]
                       : param->type == PARAM_DURATION
                           ? format_span_exactly(param->fallback).text
                           : phrase_of("%" PRId64, param->fallback).text);
}

static void add_changes(json_t *changes, json_t *among, json_t *old, json_t *new)
{
    const char *key;
    json_t *value;
    json_object_foreach (among, key, value)
        if (!json_equal(json_object_get(old, key), json_object_get(new, key)))
            json_object_set_new_nocheck(changes, key,
                                        allocated(json_pack("{so?so?}", "from", value_of(old, key),
                                                            "to", value_of(new, key))));
}

json_t *difference_as_json(json_t *old, json_t *new)
{
    json_t *changes = allocated(json_object());
    add_changes(changes, old, old, new);
    add_changes(changes, new, old, new);
    return changes;
}

uint64_t difference_between(json_t *old, json_t *new)
{
    if (json_equal(old, new))
        return 0;
    json_auto_t *changes = difference_as_json(old, new);
    uint64_t params = 0;
    for (void *at = json_object_iter(changes); at; at = json_object_iter_next(changes, at))
        params |= UINT64_C(1) << param_of(json_object_iter_key(at));
    return params;
}

/* Whether a command or its alert brought this key along, which then says nothing of note. */
static bool is_implied(json_t *keys, const char *key, const char *value)
{
    nanos given;
    nanos usual;
    const struct text implied = text_of(params_implied_by_command(key));
    if (strcmp(key, "failure-queue") == 0)
        return json_object_get(keys, "on-failure") || json_object_get(keys, "on-recovery");
    if (strcmp(key, "alert-recovery") == 0)
        return json_object_get(keys, "on-recovery") != NULL;
    return json_object_get(keys, "chdir") &&
           (value_is(implied, value) ||
            (implied.bytes && command_payload_duration(implied, &usual) &&
             command_payload_duration(text_of(value), &given) && given == usual));
}

static void add_value(struct buffer *line, enum style style, const json_t *value)
{
    if (!json_is_string(value))
        add_styled(line, STYLE_DIM, TEXT("(none)"));
    else if (json_string_length(value) == 0)
        add_styled(line, style, TEXT("''"));
    else
        add_styled(line, style, (struct text){json_string_value(value), json_string_length(value)});
}

void difference_print(json_t *old, json_t *new)
{
    json_auto_t *changes = difference_as_json(old, new);
    AUTO(buffer) line = {0};
    const char *key;
    json_t *change;
    json_object_foreach (changes, key, change) {
        if (!old && is_implied(new, key, json_string_value(json_object_get(change, "to"))))
            continue;
        buffer_add(&line, TEXT("    "));
        add_visible(&line, text_of(key));
        buffer_add(&line, TEXT(": "));
        if (old) {
            add_value(&line, STYLE_BAD, json_object_get(change, "from"));
            buffer_add(&line, TEXT(" -> "));
        }
        add_value(&line, STYLE_GOOD, json_object_get(change, "to"));
        print_line(&line);
    }
}
