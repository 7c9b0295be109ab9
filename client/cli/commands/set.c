/* timerctl set */
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/commands/wait.h"
#include "client/cli/text/describe.h"
#include "client/cli/text/when.h"
#include "client/cli/timer_flags.h"

/* What the arguments and their flag twins come to. */
struct basics {
    const char *name;
    const char *after;
    const char *at;
    struct phrase joined_at;
};

static bool flag_is(const struct invocation *invocation, const char *name, const char *value)
{
    return text_equal(text_of(flag_value(invocation, name)), text_of(value));
}

static const char *flag_or(const struct invocation *invocation, const char *name, const char *usual)
{
    const char *value = flag_value(invocation, name);
    return value ? value : usual;
}

static enum status read_basics(const struct invocation *invocation, struct basics *basics)
{
    const char *const *arguments = invocation->arguments;
    basics->name = flag_value(invocation, "name");
    if (!basics->name)
        basics->name = *arguments++;
    if (!basics->name)
        return MISUSED(invocation, "set needs a name");
    if (arguments[0] && (arguments[1] || flag_value(invocation, "after")))
        return MISUSED(invocation, "the %s is given twice", arguments[1] ? "name" : "duration");
    basics->after = flag_or(invocation, "after", arguments[0]);
    basics->at = flag_value(invocation, "at");

    /* "--at tomorrow 7:00" arrives as two words when it is not quoted. */
    if (basics->at && arguments[0]) {
        basics->joined_at = phrase_of("%s %s", basics->at, arguments[0]);
        if (when_is_casual(basics->joined_at.text)) {
            basics->at = basics->joined_at.text;
            basics->after = NULL;
        }
    }
    if (!basics->after && !basics->at && !flag_value(invocation, "every") &&
        !flag_value(invocation, "cron") && !flag_value(invocation, "calendar") &&
        !flag_is(invocation, "if-exists", "update"))
        return MISUSED(
            invocation,
            "say when it fires: a duration such as 3m, or --at, --every, --cron or --calendar");
    return STATUS_DONE;
}

static enum status check_combinations(const struct invocation *invocation, const struct link *link)
{
    for (const char *const *flag = WORDS("env", "chdir", "kill-after"); *flag; flag++)
        if (flag_value(invocation, *flag) && !invocation->program)
            return MISUSED(invocation, "--%s is for a command, given after '--'", *flag);
    if (flag_value(invocation, "timeout") && !flag_value(invocation, "wait"))
        return MISUSED(invocation,
                       "--timeout goes with --wait; to limit a command, use --kill-after");
    if (flag_value(invocation, "payload") && flag_value(invocation, "payload-json"))
        return MISUSED(invocation, "give --payload or --payload-json, not both");
    if (invocation->program && strcmp(flag_or(invocation, "queue", RUN_QUEUE), RUN_QUEUE) != 0)
        return MISUSED(invocation, "a command goes to the queue '" RUN_QUEUE
                                   "'; to serve another, use 'timerctl work'");
    if (invocation->program && link->namespace_key)
        return FAIL(STATUS_REFUSED, "a command can be set only in your own namespace, not in %s",
                    flag_value(invocation, "namespace"));
    return STATUS_DONE;
}

static enum status put_schedule(struct buffer *params, const struct invocation *invocation,
                                const struct basics *basics)
{
    const char *zone = flag_value(invocation, "tz");
    const char *until = flag_value(invocation, "until");
    const bool is_calendar = flag_value(invocation, "cron") || flag_value(invocation, "calendar");
    bool needs_zone = is_calendar;
    struct when_context context = {zone, moment_on(CLOCK_REALTIME), LOOK_AHEAD};
    struct when when;

    put_string(params, "after", basics->after);
    if (basics->at) {
        if (!when_parse("at", basics->at, context, &when))
            return STATUS_REFUSED;
        if (when.time < context.from && !flag_value(invocation, "missed") &&
            !flag_is(invocation, "if-exists", "keep") &&
            !flag_is(invocation, "if-exists", "ensure")) {
            complain("--at %s is in the past: %s was %s ago", basics->at,
                     format_date(when.time).text, format_span(context.from - when.time).text);
            hint("To have it fire at once, add --missed coalesce.");
            return STATUS_REFUSED;
        }
        needs_zone |= when_put(params, "at", &when, zone);
        context.from = nanos_max(context.from, when.time);
    }
    if (until) {
        if (!when_parse("until", until, context, &when))
            return STATUS_REFUSED;
        needs_zone |= when_put(params, "until", &when, zone);
    }
    put_string(params, "tz", needs_zone ? zone_name(zone) : zone);
    /* An end date means something only on the wall clock. */
    put_string(
        params, "clock",
        flag_or(invocation, "clock", until && !basics->at && !is_calendar ? "realtime" : NULL));
    return STATUS_DONE;
}

static enum status put_payload(struct buffer *object, const struct invocation *invocation)
{
    const struct text json = text_of(flag_value(invocation, "payload-json"));
    struct phrase why;
    if (json.bytes && !json_text_is_valid(json, &why))
        return FAIL(STATUS_USAGE, "--payload-json is not JSON: %s (--payload takes plain text)",
                    why.text);
    put_json(object, "payload", json);
    put_string(object, "payload", flag_value(invocation, "payload"));
    return STATUS_DONE;
}

static enum status put_environment(struct buffer *job, const struct invocation *invocation)
{
    struct buffer variables = {0};
    for (size_t i = 0; i < invocation->flag_count; i++) {
        const char *setting = invocation->flags[i].value;
        if (strcmp(invocation->flags[i].flag->name, "env") != 0)
            continue;
        const char *equals = strchr(setting, '=');
        if (!equals || equals == setting) {
            buffer_free(&variables);
            return FAIL(STATUS_USAGE, "--env takes KEY=VALUE, not '%s'", setting);
        }
        char *key = allocated(strndup(setting, (size_t)(equals - setting)));
        put_string(&variables, key, equals + 1);
        free(key);
    }
    put_json(job, "env", text_of(object_text(&variables)));
    buffer_free(&variables);
    return STATUS_DONE;
}

static enum status put_folder(struct buffer *job, const char *chosen)
{
    char *folder = realpath(chosen, NULL);
    /* A full path may be one that exists only by the time the timer fires. */
    if (!folder && chosen[0] != '/')
        return FAIL(STATUS_REFUSED, "cannot use the folder '%s': %s", chosen, strerror(errno));
    if (!folder)
        complain("warning: cannot find the folder '%s' now: %s", chosen, strerror(errno));
    put_string(job, "cwd", folder ? folder : chosen);
    free(folder);
    return STATUS_DONE;
}

/* The payload that tells the runner what to run. */
static enum status put_program(struct buffer *params, const struct invocation *invocation)
{
    nanos kill_after = NEVER;
    if (!flag_duration(invocation, "kill-after", &kill_after))
        return STATUS_USAGE;
    struct buffer job = {0};
    put_strings(&job, "argv", (const char *const *)invocation->program);
    enum status status = put_folder(&job, flag_or(invocation, "chdir", "."));
    if (status == STATUS_DONE)
        status = put_environment(&job, invocation);
    if (kill_after != NEVER)
        put_seconds(&job, "kill_after", kill_after);
    if (status == STATUS_DONE)
        status = put_payload(&job, invocation);
    put_json(params, "payload", text_of(object_text(&job)));
    buffer_free(&job);
    return status;
}

static enum status put_params(struct buffer *params, const struct invocation *invocation,
                              const struct basics *basics)
{
    const bool has_program = invocation->program != NULL;
    put_string(params, "name", basics->name);
    if (!timer_flags_put(params, invocation,
                         PARAM_BIT(NAME) | PARAM_BIT(AFTER) | PARAM_BIT(AT) | PARAM_BIT(UNTIL) |
                             PARAM_BIT(TZ) | PARAM_BIT(CLOCK) | PARAM_BIT(PAYLOAD)))
        return STATUS_USAGE;
    if (has_program && !flag_value(invocation, "queue"))
        put_string(params, "queue", RUN_QUEUE);
    if (has_program && !flag_value(invocation, "retain"))
        put_string(params, "retain", "7d");
    if (has_program && !flag_value(invocation, "attempts"))
        put_integer(params, "attempts", 1);
    const enum status status =
        has_program ? put_program(params, invocation) : put_payload(params, invocation);
    return status == STATUS_DONE ? put_schedule(params, invocation, basics) : status;
}

static void report_outcome(struct link *link, const char *name, struct text result)
{
    const char *verb = field_is(result, "outcome", "replaced")  ? "Replaced"
                       : field_is(result, "outcome", "updated") ? "Updated"
                       : field_is(result, "outcome", "kept")    ? "Kept"
                                                                : "Set";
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
}

static void note_runners(struct text queue, void *has_runner)
{
    if (field_is(queue, "name", RUN_QUEUE) && field_integer(queue, "workers") > 0)
        *(bool *)has_runner = true;
}

static void warn_of_no_runner(struct link *link)
{
    bool has_runner = false;
    if (link_list(link, "queue.list", &(struct buffer){0}, "queues", note_runners, &has_runner) !=
            STATUS_DONE ||
        has_runner)
        return;
    const struct passwd *user = getpwuid(geteuid());
    complain("warning: no runner is attached, so the command will not run until there is one");
    hint("Start one while you are logged in:  systemctl --user enable --now timerd-runner");
    hint("or for good:                        sudo systemctl enable --now timerd-runner@%s",
         user ? user->pw_name : "USER");
    const char *socket = flag_value(link->invocation, "socket");
    hint("or in a terminal:                   timerctl runner%s%s", socket ? " --socket " : "",
         socket ? socket : "");
}

/* `wait` is NULL without --wait. */
static enum status set_timer(const struct invocation *invocation, struct link *link,
                             const char *name, struct buffer *params, struct wait *wait)
{
    struct text result;
    const enum status status = link_request(link, "timer.set", params, &result);
    if (status != STATUS_DONE)
        return status;
    if (wait) {
        wait->oldest_id = field_integer(result, "id");
        wait->was_pending = field_exists(result, "remaining");
        link->reconnects = true;
    }
    if (!invocation->json)
        report_outcome(link, name, result);
    if (invocation->program)
        warn_of_no_runner(link);
    if (!wait && flag_is(invocation, "lifetime", "connection"))
        complain(
            "warning: with --lifetime connection and no --wait, the timer ends with this command");
    return STATUS_DONE;
}

static enum status perform_set(const struct invocation *invocation, struct link *link)
{
    struct basics basics = {0};
    struct buffer params = {0};
    enum status status = read_basics(invocation, &basics);
    if (status == STATUS_DONE)
        status = check_combinations(invocation, link);
    if (status == STATUS_DONE)
        status = put_params(&params, invocation, &basics);
    if (status == STATUS_DONE && flag_value(invocation, "wait")) {
        struct wait wait;
        status = wait_begin(&wait, invocation, link, basics.name);
        if (status == STATUS_DONE)
            status = set_timer(invocation, link, basics.name, &params, &wait);
        status = wait_end(&wait, status);
    } else if (status == STATUS_DONE) {
        status = set_timer(invocation, link, basics.name, &params, NULL);
    }
    buffer_free(&params);
    return status;
}

const struct command set_command = {
    .name = "set",
    .usage = "NAME [DURATION] [OPTION]... [-- COMMAND [ARG]...]",
    .summary = "Set a timer, replacing any of that name",
    .details = WORDS(
        "A duration is 90, 1.5s, 250ms, 1h30m or '2 days'. A time is 14:30, 9am, 'tomorrow 7:00',",
        "'mon 9:00', '2030-01-31 12:00' or Unix seconds. With a command, 'timerctl runner' runs it "
        "in",
        "this folder, with no shell, whenever the timer fires."),
    .examples =
        WORDS("timerctl set tea 3m --wait", "timerctl set standup --at 9am --payload 'Room 4'",
              "timerctl set stretch --every 30m --until 17:00",
              "timerctl set report --calendar 'Mon..Fri 08:00' --tz Europe/Berlin",
              "timerctl set backup --cron '0 3 * * *' --kill-after 1h -- ./backup.sh"),
    .takes_timer_params = true,
    .flags = FLAGS(FLAG("payload-json", "JSON", "send this JSON value instead"),
                   FLAG("wait", NULL, "also wait until it fires"), FLAG_TIMEOUT,
                   FLAG("env", "KEY=VALUE", "add to the command's environment; may be repeated"),
                   FLAG("chdir", "DIR", "run the command in this folder", .kind = VALUE_FOLDER),
                   FLAG_KILL_AFTER),
    .max_arguments = 2,
    .argument_kind = VALUE_TIMER,
    .takes_program = true,
    .perform = perform_set,
};
