#include "client/cli/schedule/params.h"

#include "client/cli/schedule/program.h"
#include "client/cli/text/expression.h"
#include "proto/emit.h"

#define PUT_APART                                                                                  \
    (PARAM_BIT(NAME) | PARAM_BIT(AT) | PARAM_BIT(START) | PARAM_BIT(UNTIL) | PARAM_BIT(TZ) |       \
     PARAM_BIT(PAYLOAD))

static const struct {
    const char *key;
    const char *json;
} command_defaults[] = {
    {"queue", "\"" RUN_QUEUE_NAME "\""},
    {"retain", "604800"},
    {"attempts", "1"},
    {"history", "20"},
};

const char *params_implied_by_command(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(command_defaults); i++)
        if (strcmp(command_defaults[i].key, key) == 0)
            return command_defaults[i].json;
    return NULL;
}

bool params_is_default(enum timer_param id, struct text value, uint64_t given)
{
    const struct param *param = &timer_params[id];
    int64_t number;
    if (id == TIMER_PARAM_CLOCK)
        return value_is(value, given & timer_params_with(TRAIT_REALTIME) ? "realtime" : "boottime");
    if (id == TIMER_PARAM_LIFETIME)
        return value_is(value, "durable");
    if (param->type == PARAM_WORD)
        return value_is(value, param->words[param->fallback]);
    if (param->type == PARAM_DURATION)
        return !(SCHEDULE_PARAMS >> id & 1) && command_payload_duration(value, &number) &&
               number == param->fallback;
    return param->type == PARAM_INTEGER && scan_integer(value, &number) &&
           number == param->fallback;
}

bool params_have_schedule(const struct settings *settings)
{
    return settings_params(settings) & SCHEDULE_PARAMS;
}

static enum status check_combinations(const struct settings *settings, bool is_command)
{
    for (size_t i = 0; i < settings->given.flag_count && !is_command; i++) {
        const char *flag = settings->given.flags[i].flag->name;
        if (program_has_flag(flag))
            return settings_refuse(settings, flag,
                                   "--%s is for a command, given %s or in --script or --shell",
                                   flag, settings->file ? "in command" : "after '--'");
    }
    if (settings_have(settings, "script") &&
        (settings->given.program || settings_have(settings, "shell")))
        return settings_refuse(settings, "script",
                               "give only one of --script, --shell and a command");
    if (settings->given.program && settings_have(settings, "shell"))
        return settings_refuse(settings, "shell", "give --shell or a command, not both");
    if (settings_have(settings, "payload") && settings_have(settings, "payload-json"))
        return settings_refuse(settings, "payload", "give --payload or --payload-json, not both");
    if (is_command && settings_have(settings, "queue") &&
        !settings_say(settings, "queue", RUN_QUEUE_NAME))
        return settings_refuse(settings, "queue",
                               "a command goes to the queue '" RUN_QUEUE_NAME
                               "'; to serve another, use 'timerctl work'");
    if (program_has_alert(settings) && settings_have(settings, "failure-queue") &&
        !settings_say(settings, "failure-queue", RUN_FAILURES_QUEUE_NAME))
        return settings_refuse(settings, "failure-queue",
                               "give --on-failure or --failure-queue, not both");
    return STATUS_DONE;
}

/* As the timer object has it: one expression is a string, and so are all the lines of a rule. */
static void put_list(struct buffer *params, const struct settings *settings, enum timer_param id)
{
    AUTO(buffer) joined = {0};
    AUTO(buffer) array = {0};
    size_t count = 0;
    for (size_t i = 0; i < settings->given.flag_count; i++) {
        const struct given_flag *given = &settings->given.flags[i];
        if (strcmp(given->flag->name, timer_params[id].name.bytes) != 0)
            continue;
        buffer_printf(&joined, "%s%s", count ? "\n" : "", given->value);
        buffer_add_byte(&array, count++ ? ',' : '[');
        emit_string(&array, text_of(given->value));
    }
    buffer_add_byte(&array, ']');
    if (id == TIMER_PARAM_EXCLUDE || (id != TIMER_PARAM_RRULE && count > 1))
        put_json(params, timer_params[id].name.bytes, text_of(string_of(&array)));
    else
        put_string(params, timer_params[id].name.bytes, string_of(&joined));
}

static enum status put_plain_flags(struct buffer *params, const struct settings *settings)
{
    for (enum timer_param id = 0; id < TIMER_PARAM_COUNT; id++) {
        const char *key = timer_params[id].name.bytes;
        const char *flag = timer_flags_get(id)->name;
        const char *value = PUT_APART >> id & 1 ? NULL : settings_read(settings, flag);
        int64_t number = 0;
        if (timer_params[id].type == PARAM_BOOLEAN)
            put_flag(params, key, value);
        else if (value && timer_params[id].type == PARAM_LINES)
            put_list(params, settings, id);
        else if (!value || timer_params[id].type != PARAM_INTEGER)
            put_string(params, key, value);
        else if (flag_integer(&settings->given, flag, INT64_MIN, INT64_MAX, &number) == STATUS_DONE)
            put_integer(params, key, number);
        else
            return STATUS_USAGE;
    }
    return STATUS_DONE;
}

/* A schedule file keeps its dates once they have passed, and so does a command that only makes
 * sure that the timer is there. */
static bool check_ahead(const struct settings *settings, const char *at, nanos time, nanos now)
{
    if (time >= now || settings->file || settings_have(settings, "missed") ||
        settings_say(settings, "if-exists", "keep") ||
        settings_say(settings, "if-exists", "throttle") ||
        settings_say(settings, "if-exists", "ensure"))
        return true;
    complain("--at %s is in the past: %s was %s ago", at, format_date(time).text,
             format_span(now - time).text);
    hint("To have it fire at once, add --missed coalesce.");
    return false;
}

/* An edit reads times in the timer's own zone, and keeps that zone unless it is told another. Its
 * instants go as Unix times, as do a file's, which are compared with the timer's. */
static enum status put_dates(struct buffer *params, const struct settings *settings,
                             struct text timer)
{
    const struct phrase own_zone = field_phrase(timer, "tz");
    const char *chosen = settings_read(settings, "tz");
    const char *zone = chosen || !own_zone.text[0] ? chosen : own_zone.text;
    const bool is_absolute = timer.bytes || settings->file;
    bool needs_zone = !own_zone.text[0] && settings_params(settings) & ZONED_PARAMS;
    struct when_context context = {zone, moment_now(), LOOK_AHEAD};

    for (const char *const *flag = WORDS("start", "at", "until"); *flag; flag++) {
        const char *text = settings_read(settings, *flag);
        struct when when;
        if (!text)
            continue;
        if (!when_parse(*flag, text, context, &when) ||
            (strcmp(*flag, "at") == 0 && !check_ahead(settings, text, when.time, context.from)))
            return STATUS_REFUSED;
        if (is_absolute)
            put_seconds(params, *flag, when.time);
        else
            needs_zone |= when_put(params, *flag, &when, zone);
        context.from = nanos_max(context.from, when.time);
    }
    put_string(params, "tz", needs_zone || chosen ? zone_name(chosen) : NULL);
    /* A first or last date means something only on the wall clock. */
    if (!timer.bytes && settings_have_any(settings, WORDS("start", "until")) &&
        !(settings_params(settings) & (CALENDAR_PARAMS | PARAM_BIT(AT) | PARAM_BIT(CLOCK))))
        put_string(params, "clock", "realtime");
    return STATUS_DONE;
}

static void put_implied(struct buffer *params, const struct settings *settings, struct text timer)
{
    for (size_t i = 0; i < COUNT_OF(command_defaults); i++) {
        const char *key = command_defaults[i].key;
        if (settings_unset(settings, key) ||
            (!timer_is_command(timer) && !settings_have(settings, key)))
            put_json(params, key, text_of(command_defaults[i].json));
    }
    if (text_of(flag_value(&settings->given, "on-recovery")).length > 0 &&
        !settings_have(settings, "alert-recovery"))
        put_flag(params, "alert_recovery", true);
    if (program_has_alert(settings) && !settings_have(settings, "failure-queue"))
        put_string(params, "failure_queue", RUN_FAILURES_QUEUE_NAME);
}

enum status params_put(struct buffer *params, const struct settings *settings, struct text timer,
                       struct link *link)
{
    const bool is_command = program_is_given(settings) || timer_is_command(timer);
    TRY(check_combinations(settings, is_command));
    put_string(params, "name", settings->name);
    if (!when_check_duration(settings_read(settings, "after")))
        return STATUS_REFUSED;
    TRY(put_plain_flags(params, settings));
    TRY(is_command ? program_put(params, settings, timer) : program_put_payload(params, settings));
    if (link && settings_params(settings) &
                    (timer_params_with(TRAIT_REALTIME) | PARAM_BIT(UNTIL) | PARAM_BIT(TZ)))
        TRY(info_fetch(link));
    TRY(put_dates(params, settings, timer));
    if (is_command)
        put_implied(params, settings, timer);
    return STATUS_DONE;
}

void params_advise(const struct settings *settings)
{
    for (const char *const *flag = WORDS("cron", "calendar"); *flag; flag++)
        if (settings_have(settings, *flag))
            expression_advise(flag_value(&settings->given, *flag));
}
