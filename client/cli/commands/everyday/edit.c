/* timerctl edit */
#include "client/cli/schedule/difference.h"
#include "client/cli/schedule/params.h"
#include "client/cli/schedule/program.h"
#include "client/cli/schedule/startable.h"
#include "client/runner/ensure.h"
#include "proto/duration.h"

static enum status refuse_unknown(const struct settings *settings, const char *word)
{
    struct suggestion suggestion = {.typed = text_of(word)};
    for (size_t i = 0; timer_flags_get(i); i++)
        suggestion_offer(&suggestion, timer_flags_get(i)->name);
    return settings_refuse(settings, "unset", "--unset takes the name of a flag, not '%s'%s", word,
                           command_suggest(&suggestion).text);
}

/* Gives each --unset the one spelling of its flag, so that "--kill-after" works too. */
static enum status read_unsets(struct settings *settings)
{
    for (size_t i = 0; i < settings->given.flag_count; i++) {
        struct given_flag *given = &settings->given.flags[i];
        if (strcmp(given->flag->name, "unset") != 0 ||
            strncmp(given->value, "env=", strlen("env=")) == 0)
            continue;
        const struct flag *flag = timer_flags_find(given->value + strspn(given->value, "-"));
        if (strcmp(given->value, "command") == 0 ||
            (flag && (strcmp(flag->name, "shell") == 0 || strcmp(flag->name, "script") == 0)))
            return settings_refuse(settings, "unset",
                                   "a command can be changed, but only 'timerctl set' removes one");
        if (!flag)
            return refuse_unknown(settings, given->value);
        if (settings_have(settings, flag->name) && !flag->is_list)
            return settings_refuse(settings, "unset", "--%s is both given and unset", flag->name);
        given->value = strcmp(flag->name, "payload-json") == 0 ? "payload" : flag->name;
    }
    return STATUS_DONE;
}

static enum status check_flags(const struct settings *settings)
{
    static const char *const fixed[][2] = {
        {"clock", "set it again"},
        {"lifetime", "set it again"},
        {"paused", "use 'timerctl pause' or 'timerctl resume'"},
        {"if-exists", "that is for 'timerctl set'"},
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (settings_have(settings, fixed[i][0]) || settings_unset(settings, fixed[i][0]))
            return settings_refuse(settings, fixed[i][0], "edit cannot change --%s: %s",
                                   fixed[i][0], fixed[i][1]);
    const bool changes = settings->given.program || settings_have(settings, "unset") ||
                         settings_params(settings) & ~(PARAM_BIT(NAME) | PARAM_BIT(DRY_RUN));
    return changes ? STATUS_DONE
                   : settings_refuse(settings, "name",
                                     "say what to change, with the flags of 'timerctl set'");
}

/* Whether the command has a hook, and will still have it. */
static bool keeps_hook(const struct settings *settings, struct text timer, enum command_key_id id)
{
    const char *flag = command_keys[id].flag;
    return timer_is_command(timer) &&
           command_payload_read(scan_find(timer, "payload")).values[id].bytes &&
           !settings_have(settings, flag) && !settings_unset(settings, flag);
}

static bool drops(const struct settings *settings, const char *flag)
{
    return settings_unset(settings, flag) || settings_say(settings, flag, "");
}

static bool keeps_alert(const struct settings *settings, struct text timer)
{
    return keeps_hook(settings, timer, COMMAND_KEY_ON_FAILURE) ||
           keeps_hook(settings, timer, COMMAND_KEY_ON_RECOVERY);
}

static enum status check_against(const struct settings *settings, struct text timer,
                                 const struct link *link)
{
    const bool is_command = timer_is_command(timer) || program_is_given(settings);
    TRY(program_check_namespace(settings, link));
    if (is_command && settings_unset(settings, "queue"))
        return FAIL(STATUS_REFUSED, "%s has a command, which needs its queue", settings->name);
    if (timer_is_command(timer) && settings_unset(settings, "chdir"))
        return FAIL(STATUS_REFUSED, "a command needs a folder; choose another with --chdir");
    if (keeps_alert(settings, timer) &&
        (settings_have(settings, "failure-queue") || settings_unset(settings, "failure-queue")))
        return FAIL(STATUS_REFUSED,
                    "%s has an alert, which needs its failure queue; add --unset on-failure or "
                    "--unset on-recovery",
                    settings->name);
    return STATUS_DONE;
}

static void put_unset(struct buffer *params, const struct settings *settings, struct text timer)
{
    const bool is_command = timer_is_command(timer) || program_is_given(settings);
    const bool loses_alert = (drops(settings, "on-failure") || drops(settings, "on-recovery")) &&
                             !keeps_alert(settings, timer) && !program_has_alert(settings) &&
                             field_is(timer, "failure_queue", RUN_FAILURES_QUEUE_NAME) &&
                             !settings_have(settings, "failure-queue");
    uint64_t unset = loses_alert ? PARAM_BIT(FAILURE_QUEUE) : 0;
    if (drops(settings, "on-recovery") && !settings_have(settings, "alert-recovery"))
        unset |= PARAM_BIT(ALERT_RECOVERY);
    for (enum timer_param id = 0; id < TIMER_PARAM_COUNT; id++) {
        const bool is_put = is_command && (id == TIMER_PARAM_PAYLOAD ||
                                           params_implied_by_command(timer_params[id].name.bytes));
        if (settings_unset(settings, timer_flags_get(id)->name) && !is_put)
            unset |= UINT64_C(1) << id;
    }
    param_set_put_unset(params, unset);
}

static void report(const struct settings *settings, struct text old, struct text new)
{
    const bool is_dry = settings_have(settings, "dry-run");
    json_auto_t *old_keys = difference_keys(old);
    json_auto_t *new_keys = difference_keys(new);
    const struct phrase next = describe_next(new, field_seconds(new, "remaining"));
    if (difference_between(old_keys, new_keys) == 0)
        say("%s is like that already: it %s", settings->name, next.text);
    else if (is_dry)
        say("Would edit %s", settings->name);
    else
        say("Edited %s: it %s", settings->name, next.text);
    difference_print(old_keys, new_keys);
}

static enum status edit(const struct settings *settings, struct link *link, bool *is_stale)
{
    AUTO(buffer) params = {0};
    struct text timer;
    struct text result;
    *is_stale = false;
    TRY(link_get(link, settings->name, settings->given.id, &timer));
    if (!timer.bytes)
        return complain_of_no_timer(settings->name, settings->given.id);
    TRY(check_against(settings, timer, link));
    TRY(params_put(&params, settings, timer, link));
    put_unset(&params, settings, timer);
    /* The command's other parts come from this timer, and must not go to one that replaces it. */
    put_json(&params, "id", scan_find(timer, "id"));
    /* Nor may they undo what another edit has changed since they were read. */
    if (timer_is_command(timer) && field_exists(text_of(object_text(&params)), "payload"))
        put_json(&params, "if_payload", scan_find(timer, "payload"));
    link->expected = "if_payload";
    const enum status status = link_request(link, "timer.edit", object_text(&params), &result);
    *is_stale =
        status == STATUS_REFUSED && strcmp(timerd_error_param(link->timerd), link->expected) == 0;
    if (status == STATUS_REFUSED && !*is_stale)
        params_advise(settings);
    TRY(status);
    if (!link->json)
        report(settings, timer, result);
    if (program_is_given(settings) || settings_have_any(settings, WORDS("chdir", "env")))
        startable_warn(text_of(object_text(&params)), false);
    if (program_is_given(settings) && !settings_have(settings, "dry-run"))
        ensure_runner(link);
    return STATUS_DONE;
}

static enum status perform_edit(const struct invocation *invocation, struct link *link)
{
    const char *name = flag_value(invocation, "name");
    const char *const *arguments = invocation->arguments;
    nanos ignored;
    if (!name && !(name = *arguments++))
        return MISUSED(invocation, "edit needs a name");
    if (arguments[0] && (arguments[1] || flag_value(invocation, "after")))
        return MISUSED(invocation, "the duration is given twice");
    if (arguments[0] && flag_value(invocation, "name") &&
        !duration_parse(text_of(arguments[0]), &ignored, &(struct fault){0}))
        return MISUSED(invocation, "the name is given twice, and edit cannot rename a timer");
    AUTO(settings) settings = settings_of(invocation);
    settings.name = name;
    if (arguments[0])
        settings_add(&settings, timer_flags_find("after"), arguments[0], 0);
    TRY(read_unsets(&settings));
    TRY(check_flags(&settings));
    /* Each try that fails does so because another edit went through, so they all come to an end. */
    enum status status = STATUS_DONE;
    for (bool is_stale = true; is_stale;)
        status = edit(&settings, link, &is_stale);
    return status;
}

const struct command edit_command = {
    .name = "edit",
    .usage = "NAME [DURATION] [OPTION]... [--unset FLAG]... [-- COMMAND [ARG]...]",
    .summary = "Change some of a timer's settings, and keep the rest",
    .details = WORDS("It takes the flags of 'timerctl set'. The timer keeps its id, its pause, its "
                     "runs and a job",
                     "in progress. It keeps its countdown too, unless the schedule changes."),
    .examples = WORDS("timerctl edit backup --cron '30 2 * * *'",
                      "timerctl edit backup --env LEVEL=9 --unset kill-after",
                      "timerctl edit backup -- ./backup.sh --full"),
    .takes_timer_params = true,
    .flags = FLAGS(FLAG("unset", "FLAG", "go back to this flag's default; env=KEY for one variable",
                        .is_list = true),
                   FLAG_ID),
    ARGUMENTS(0, 2, VALUE_TIMER),
    .takes_program = true,
    .perform = perform_edit,
};
