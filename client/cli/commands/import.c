/* timerctl import. Only the daemon knows all that makes a timer wrong, so the check asks it: each
 * line is first sent under the name of a paused stand-in timer, in ways that cannot fire. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/link/link.h"
#include "client/cli/text/describe.h"
#include "client/cli/text/input.h"
#include "proto/name.h"

enum {
    WINDOW = 4096, /* requests on their way at once */
    PROBLEMS_SHOWN = 10,
};

struct problem {
    uint64_t line;
    struct fault fault;
};

struct import {
    struct link *link;
    bool allows_commands;
    struct phrase stand_in;
    struct buffer params;

    uint64_t lines_sent[WINDOW]; /* a ring: the line of each request on its way */
    uint64_t sent;
    uint64_t answered;
    int64_t accepted;
    enum status status; /* of the first failure */

    struct problem problems[PROBLEMS_SHOWN + 1]; /* the first few, by line */
    size_t problem_count;
    bool has_more_problems;
};

static void note_problem(struct import *import, uint64_t line, enum status status,
                         const char *message)
{
    if (import->status == STATUS_DONE)
        import->status = status;
    size_t place = 0;
    while (place < import->problem_count && import->problems[place].line < line)
        place++;
    struct problem *problem = &import->problems[place];
    if (place < import->problem_count && problem->line == line)
        return;
    memmove(problem + 1, problem, (import->problem_count - place) * sizeof *problem);
    problem->line = line;
    fault_set(&problem->fault, FAULT_INVALID_PARAMS, NULL, "%s", message);
    if (import->problem_count < PROBLEMS_SHOWN)
        import->problem_count++;
    else
        import->has_more_problems = true;
}

/* Reads replies until at most `most` requests are on their way; false if the daemon has gone. */
static bool drain(struct import *import, uint64_t most)
{
    while (import->link->timerd && import->sent - import->answered > most) {
        const struct timerd_event *reply;
        const enum status status =
            link_check(import->link, timerd_next(import->link->timerd, -1, &reply));
        if (status != STATUS_DONE) {
            import->status = status;
            link_end(import->link);
        } else if (reply && reply->type == TIMERD_EVENT_REPLY) {
            const uint64_t line = import->lines_sent[import->answered++ % WINDOW];
            import->accepted += reply->status == TIMERD_OK || reply->status == TIMERD_NOT_SAVED;
            if (reply->status != TIMERD_OK)
                note_problem(import, line, status_for(reply->status),
                             reply->message ? reply->message : "refused");
        }
    }
    return import->link->timerd != NULL;
}

static void send_set(struct import *import, uint64_t line, const char *params)
{
    if (import->sent - import->answered == WINDOW && !drain(import, WINDOW / 2))
        return;
    const int64_t request = timerd_send(import->link->timerd, "timer.set", params);
    if (request > 0)
        import->lines_sent[import->sent++ % WINDOW] = line;
    else if (request != TIMERD_DISCONNECTED)
        note_problem(import, line, STATUS_REFUSED, timerd_error_message(import->link->timerd));
}

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

static bool has_any(const json_t *timer, const char *const *keys)
{
    for (; *keys; keys++)
        if (json_object_get(timer, *keys) && !json_is_null(json_object_get(timer, *keys)))
            return true;
    return false;
}

static struct text string_in(const json_t *timer, const char *key)
{
    const json_t *value = json_object_get(timer, key);
    return (struct text){json_string_value(value), json_string_length(value)};
}

/* What the stand-in cannot show: the params that it replaces, and whether this is a command. */
static bool check_locally(const struct import *import, const json_t *timer, struct fault *fault)
{
    if (!json_is_object(timer))
        return REFUSE_VALUE(fault,
                            "each line must be one JSON object, as 'timerctl export' writes them");
    if (!string_in(timer, "name").bytes)
        return REFUSE_VALUE(fault, "a timer needs a \"name\", which is a string");
    if (!name_check(string_in(timer, "name"), fault))
        return false;
    const struct text policy = string_in(timer, "if_exists");
    if (has_any(timer, WORDS("if_exists")) &&
        (!policy.bytes || strlen(policy.bytes) < policy.length ||
         !is_among(policy.bytes, if_exists_words)))
        return REFUSE_VALUE(fault, "if_exists must be replace, update, keep, ensure or error");
    /* An update names no queue, yet can change the command of a timer that is in it. */
    const bool is_command = text_equal(string_in(timer, "queue"), TEXT(RUN_QUEUE)) ||
                            (text_equal(policy, TEXT("update")) &&
                             json_object_get(json_object_get(timer, "payload"), "argv"));
    if (is_command && !import->allows_commands)
        return REFUSE_VALUE(
            fault, "this timer runs a command; if you trust the file, add --allow-commands");
    return true;
}

/* Starts the stand-in's params with the line's own text for only `keys`, or for all but them. */
static void start_params(struct import *import, struct text line, const char *const *keys,
                         bool only)
{
    import->params.length = 0;
    put_string(&import->params, "name", import->stand_in.text);
    struct scanner members = scanner_of(line);
    struct buffer name = {0};
    scan_open(&members, '{');
    for (struct text key; scan_member(&members, &key); name.length = 0) {
        const struct text value = scan_value(&members);
        add_bare(&name, key);
        if (is_among(string_of(&name), keys) == only && scan_type_of(value) != SCAN_NULL)
            put_json(&import->params, string_of(&name), value);
    }
    buffer_free(&name);
}

static void make_stand_in_harmless(struct import *import)
{
    put_json(&import->params, "paused", TEXT("true"));
    put_string(&import->params, "lifetime", "connection");
}

static void check_remotely(struct import *import, uint64_t number, struct text line,
                           const json_t *timer)
{
    start_params(import, line, WORDS("name", "if_exists"), false);
    put_string(&import->params, "if_exists", "keep");
    if (text_equal(string_in(timer, "if_exists"), TEXT("update")) &&
        !has_any(timer, WORDS("after", "at", "every", "cron", "calendar")))
        put_integer(&import->params, "after", 0);
    send_set(import, number, object_text(&import->params));

    /* Only setting a schedule shows that it has a date left. */
    if (has_any(timer, WORDS("cron", "calendar", "until"))) {
        start_params(import, line,
                     WORDS("after", "at", "every", "cron", "calendar", "tz", "until", "clock"),
                     true);
        make_stand_in_harmless(import);
        send_set(import, number, object_text(&import->params));
    }
}

static void check_line(struct import *import, uint64_t number, struct text line)
{
    json_error_t error;
    struct fault fault;
    json_t *timer = json_loadb(line.bytes, line.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!timer)
        note_problem(import, number, STATUS_REFUSED,
                     phrase_of("not JSON: %s, at column %d%s", error.text, error.column,
                               json_error_code(&error) == json_error_premature_end_of_input
                                   ? "; each timer must be whole on one line"
                                   : "")
                         .text);
    else if (!check_locally(import, timer, &fault))
        note_problem(import, number, STATUS_REFUSED, fault.message);
    else
        check_remotely(import, number, line, timer);
    json_decref(timer);
}

static void apply_line(struct import *import, uint64_t number, struct text line)
{
    import->params.length = 0;
    buffer_add(&import->params, line);
    send_set(import, number, string_of(&import->params));
}

static void for_each_line(struct import *import, struct text file, const char *label,
                          void (*handle)(struct import *import, uint64_t number, struct text line))
{
    struct input input = {.file = file, .lines = {.limit = LIMIT_LINE_BYTES}};
    struct text line;
    enum line_status status;
    for (uint64_t count = 0; import->link->timerd && !import->has_more_problems &&
                             (status = input_next(&input, &line)) != LINE_NONE;
         count++) {
        if (count % WINDOW == 0)
            progress_show(label, (double)input.offset / (double)file.length,
                          phrase_of("line %" PRIu64, input.lines.number).text);
        if (status == LINE_TOO_LONG)
            note_problem(import, input.lines.number, STATUS_REFUSED, "it is longer than 1 MiB");
        else
            handle(import, input.lines.number, line);
    }
    drain(import, 0);
    lines_free(&input.lines);
    for (size_t i = 0; i < import->problem_count; i++)
        complain("line %" PRIu64 ": %s", import->problems[i].line,
                 import->problems[i].fault.message);
    if (import->has_more_problems)
        complain("stopped there, with more bad lines to come");
}

static enum status check_file(struct import *import, struct text file)
{
    import->stand_in =
        phrase_of("timerctl-import-%ld-%" PRId64, (long)getpid(), moment_on(CLOCK_MONOTONIC));
    start_params(import, TEXT("{\"after\":0}"), WORDS("after"), true);
    make_stand_in_harmless(import);
    enum status status = link_call(import->link, "timer.set", object_text(&import->params), NULL);
    if (status != STATUS_DONE)
        return status;
    for_each_line(import, file, "Checking", check_line);
    if (import->link->timerd)
        status =
            link_check(import->link, timerd_cancel(import->link->timerd, import->stand_in.text, 0));
    if (import->status == STATUS_DONE)
        return status;
    complain("nothing was imported");
    return import->status == STATUS_NO_DAEMON ? STATUS_NO_DAEMON : STATUS_REFUSED;
}

static enum status apply_file(struct import *import, struct text file)
{
    import->accepted = 0;
    for_each_line(import, file, "Importing", apply_line);
    const struct phrase count = format_count(import->accepted, "timer");
    if (import->status != STATUS_DONE)
        complain("%s%s imported", import->link->timerd ? "" : "at least ", count.text);
    else if (import->link->json)
        say("{\"count\":%" PRId64 "}", import->accepted);
    else
        say("Imported %s", count.text);
    return import->status;
}

static enum status perform_import(const struct invocation *invocation, struct link *link)
{
    struct buffer file = {0};
    struct import *import = allocated(calloc(1, sizeof *import));
    import->link = link;
    import->allows_commands = flag_value(invocation, "allow-commands");
    enum status status = input_read(invocation->arguments[0], &file);
    if (status == STATUS_DONE)
        status = check_file(import, buffer_text(&file));
    if (status == STATUS_DONE)
        status = apply_file(import, buffer_text(&file));
    buffer_free(&import->params);
    free(import);
    buffer_free(&file);
    return status;
}

const struct command import_command = {
    .name = "import",
    .usage = "[FILE] [--allow-commands]",
    .summary = "Set the timers in a file that export wrote",
    .details = WORDS("Each line is a JSON object of timer.set params. The whole file is checked "
                     "first, and if any",
                     "line is bad, nothing is set. With no FILE, or '-', it reads standard input."),
    .examples = WORDS("timerctl import timers.jsonl",
                      "timerctl --user export | timerctl --system import --allow-commands"),
    .flags =
        FLAGS(FLAG("allow-commands", NULL, "accept timers that have the runner run a command")),
    .max_arguments = 1,
    .argument_kind = VALUE_FILE,
    .perform = perform_import,
};
