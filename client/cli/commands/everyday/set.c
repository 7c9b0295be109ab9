/* timerctl set */
#include "client/cli/commands/everyday/wait.h"
#include "client/cli/schedule/params.h"
#include "client/cli/schedule/program.h"
#include "client/cli/schedule/startable.h"
#include "client/runner/ensure.h"
#include "proto/name.h"

/* Turns the arguments into the flags that they stand for. `joined` is room for one of them. */
static enum status read_arguments(const struct invocation *invocation, struct settings *settings,
                                  struct phrase *joined)
{
    const char *const *arguments = invocation->arguments;
    const char *at = flag_value(invocation, "at");
    settings->name = flag_value(invocation, "name");
    if (!settings->name)
        settings->name = *arguments++;
    if (!settings->name)
        return MISUSED(invocation, "set needs a name");
    if (arguments[0] && (arguments[1] || flag_value(invocation, "after")))
        return MISUSED(invocation, "the %s is given twice", arguments[1] ? "name" : "duration");

    /* "--at tomorrow 7:00" arrives as two words when it is not quoted. */
    *joined = phrase_of("%s %s", at ? at : "", arguments[0] ? arguments[0] : "");
    if (at && arguments[0] && when_is_casual(joined->text))
        settings_add(settings, timer_flags_find("at"), joined->text, 0);
    else if (arguments[0])
        settings_add(settings, timer_flags_find("after"), arguments[0], 0);
    if (!params_have_schedule(settings) && !settings_say(settings, "if-exists", "update"))
        return MISUSED(invocation, "say when it fires: a duration such as 3m, or --at, --every, "
                                   "--cron, --calendar, --rrule, --rest, --boot or --follows");
    return STATUS_DONE;
}

static enum status check_combinations(const struct settings *settings, const struct link *link)
{
    if (settings_have(settings, "timeout") && !settings_have(settings, "wait"))
        return settings_refuse(settings, "timeout",
                               "--timeout goes with --wait; to limit a command, use --kill-after");
    if (settings_have(settings, "dry-run") && settings_have(settings, "wait"))
        return settings_refuse(settings, "wait",
                               "--dry-run sets nothing that --wait could wait for");
    return program_check_namespace(settings, link);
}

/* What a set did, as it is told afterwards and in a dry run. */
static const char *verb_of(struct text result, bool is_dry)
{
    return field_is(result, "outcome", "replaced")  ? (is_dry ? "replace" : "Replaced")
           : field_is(result, "outcome", "updated") ? (is_dry ? "update" : "Updated")
           : field_is(result, "outcome", "kept")    ? (is_dry ? "keep" : "Kept")
                                                    : (is_dry ? "set" : "Set");
}

static void report_outcome(struct link *link, const char *name, struct text result)
{
    const char *verb = verb_of(result, false);
    const bool is_old =
        field_is(result, "outcome", "kept") || field_is(result, "outcome", "updated");
    const nanos remaining = field_seconds(result, "remaining");
    struct text timer;
    link_get(link, name, field_integer(result, "id"), &timer);
    /* One that has fired meanwhile is due at another time than the reply said. */
    if (timer.bytes && (is_old || field_integer(timer, "seq") == 0))
        say("%s %s: it %s", verb, name, describe_next(timer, remaining).text);
    else
        say("%s %s", verb, name);
    if (field_is_true(timer, "head_missing"))
        complain("warning: there is no timer '%s' with a command or a queue for it to follow yet",
                 field_phrase(timer, "follows").text);
}

static void report_dry_run(const char *name, struct text result)
{
    const char *verb = verb_of(result, true);
    if (field_exists(result, "remaining"))
        say("Would %s %s, with %s to wait", verb, name,
            format_span(field_seconds(result, "remaining")).text);
    else
        say("Would %s %s", verb, name);
}

/* What was only implied, as a command's defaults are, is not worth a warning. */
static void warn_of_ignored(const struct settings *settings, struct text result)
{
    AUTO(buffer) flags = {0};
    FOR_EACH_ITEM (item, scan_find(result, "ignored")) {
        struct word_room room;
        const struct flag *flag =
            timer_flags_find(phrase_of("%.*s", TEXT_ARGS(scan_word(item, &room))).text);
        if (!flag)
            continue;
        if (settings_have(settings, flag->name))
            buffer_printf(&flags, "%s--%s", flags.length ? ", " : "", flag->name);
        else if (strcmp(flag->name, "failure-queue") == 0)
            buffer_printf(&flags, "%s--on-failure", flags.length ? ", " : "");
        else if (strcmp(flag->name, "queue") == 0)
            buffer_printf(&flags, "%sthe command", flags.length ? ", " : "");
    }
    if (flags.length > 0) {
        complain("warning: %s ignored: an update changes only the period and the payload",
                 string_of(&flags));
        hint("'timerctl edit %s' changes the rest.", settings->name);
    }
}

/* Warns of what the timer that was there before has lost. */
static void warn_of_loss(const struct settings *settings, struct text old, struct text params,
                         struct text result)
{
    const bool is_dry = settings_have(settings, "dry-run");
    const struct text payload = scan_find(params, "payload");
    const struct command_payload command = command_payload_read(payload);
    const bool is_replaced = field_is(result, "outcome", "replaced");
    const bool drops_command =
        timer_is_command(old) && !command_payload_is_command(&command) &&
        (is_replaced || (payload.bytes && field_is(result, "outcome", "updated")));
    const bool drops_job =
        is_replaced && field_exists(old, "job") && !timer_job_is(old, "assigned");
    if (drops_command)
        complain("warning: %s had a command, and this %s it", settings->name,
                 is_dry ? "would drop" : "has dropped");
    if (drops_job)
        complain("warning: %s had a job waiting to run, and this %s it", settings->name,
                 is_dry ? "would discard" : "has discarded");
    if (drops_command || drops_job)
        hint("'timerctl edit' changes a timer and keeps its %s.",
             drops_command ? "command" : "job");
}

/* `wait` is NULL without --wait. */
static enum status set_timer(const struct settings *settings, struct link *link,
                             struct buffer *params, struct wait *wait)
{
    const char *request = object_text(params);
    const bool is_dry = settings_have(settings, "dry-run");
    struct text old = {0};
    struct text result;
    if (name_check(text_of(settings->name), &(struct fault){0}))
        TRY(link_get(link, settings->name, 0, &old));
    const enum status status = link_call(link, "timer.set", request, &result);
    if (status == STATUS_REFUSED)
        params_advise(settings);
    TRY(status);
    if (wait) {
        wait->oldest_id = field_integer(result, "id");
        wait->was_pending = field_exists(result, "remaining");
        link->reconnects = true;
    }
    warn_of_ignored(settings, result);
    warn_of_loss(settings, old, text_of(request), result);
    if (link->json)
        print_text(result);
    else if (is_dry)
        report_dry_run(settings->name, result);
    else
        report_outcome(link, settings->name, result);
    if (program_is_given(settings))
        startable_warn(text_of(request), false);
    if (program_is_given(settings) && !is_dry)
        ensure_runner(link);
    if (!wait && settings_say(settings, "lifetime", "connection"))
        complain(
            "warning: with --lifetime connection and no --wait, the timer ends with this command");
    return STATUS_DONE;
}

static enum status perform_set(const struct invocation *invocation, struct link *link)
{
    AUTO(settings) settings = settings_of(invocation);
    AUTO(buffer) params = {0};
    struct phrase joined;
    TRY(read_arguments(invocation, &settings, &joined));
    TRY(check_combinations(&settings, link));
    TRY(params_put(&params, &settings, (struct text){0}, link));
    if (!flag_value(invocation, "wait"))
        return set_timer(&settings, link, &params, NULL);
    struct wait wait;
    const enum status status = wait_begin(&wait, invocation, link, settings.name);
    return wait_end(&wait,
                    status == STATUS_DONE ? set_timer(&settings, link, &params, &wait) : status);
}

const struct command set_command = {
    .name = "set",
    .heading = "Every day:",
    .usage = "NAME [DURATION] [OPTION]... [-- COMMAND [ARG]...]",
    .summary = "Set a timer, replacing any of that name",
    .details = WORDS(
        "A duration is 90, 1.5s, 250ms, 1h30m or '2 days'. A time is 14:30, 9am, 'tomorrow 7:00',",
        "'mon 9:00', '2030-01-31 12:00' or Unix seconds. With a command, 'timerctl runner' runs it",
        "in this folder whenever the timer fires: with no shell, unless it is given in --script or "
        "--shell."),
    .examples = WORDS(
        "timerctl set tea 3m --wait", "timerctl set standup --at 9am --payload 'Room 4'",
        "timerctl set stretch --every 30m --until 17:00",
        "timerctl set report --calendar 'Mon..Fri 08:00' --tz Europe/Berlin",
        "timerctl set backup --cron '0 3 * * *' --kill-after 1h -- ./backup.sh",
        "timerctl set tidy --every 1h --script 'rm -f *.tmp' --on-failure 'mail -s failed root'"),
    .takes_timer_params = true,
    .flags = FLAGS(FLAG("wait", NULL, "also wait until it fires"), FLAG_TIMEOUT),
    ARGUMENTS(0, 2, VALUE_TIMER),
    .takes_program = true,
    .perform = perform_set,
};
