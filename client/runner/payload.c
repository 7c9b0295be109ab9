#include "client/runner/payload.h"

#include <stdlib.h>

#include "client/common/describe.h"
#include "client/common/json.h"
#include "proto/duration.h"

/* An alert that hangs must not keep later ones waiting for good. */
#define ON_FAILURE_TIME_LIMIT (10 * MINUTE)

/* A copy of a string that can be passed to the kernel; NULL for any other value. */
static char *copy_string(struct text value)
{
    struct buffer copy = {0};
    add_bare(&copy, value);
    if (scan_type_of(value) != SCAN_STRING || strlen(string_of(&copy)) < copy.length)
        buffer_free(&copy);
    return copy.bytes;
}

static struct text member(struct text object, const char *key)
{
    return field_exists(object, key) ? scan_find(object, key) : (struct text){0};
}

static bool read_kill_after(struct text command, nanos *kill_after)
{
    if (!field_exists(command, "kill_after"))
        return true;
    struct buffer bare = {0};
    struct fault ignored;
    add_bare(&bare, scan_find(command, "kill_after"));
    const bool is_duration = duration_parse(buffer_text(&bare), kill_after, &ignored);
    buffer_free(&bare);
    return is_duration;
}

static void read_surroundings(struct payload *payload, struct child_plan *plan, struct text command)
{
    payload->folder = copy_string(scan_find(command, "cwd"));
    plan->argv = payload->argv;
    plan->folder = payload->folder;
    plan->environment = member(command, "env");
    plan->payload = member(command, "payload");
    plan->wants_desktop = true;
}

const char *payload_read_command(struct payload *payload, struct child_plan *plan)
{
    const struct text command = plan->payload;
    const struct text words = scan_find(command, "argv");
    payload->argv = allocated(calloc(words.length + 1, sizeof *payload->argv));
    size_t count = 0;
    struct text word;
    for (struct scanner items = items_of(words); items_next(&items, &word); count++)
        if (!(payload->argv[count] = copy_string(word)))
            break;
    read_surroundings(payload, plan, command);
    plan->input = member(command, "stdin");

    if (count == 0 || word.bytes)
        return "the payload needs argv, a list of strings; 'timerctl set NAME ... -- COMMAND' "
               "makes one";
    if (!plan->folder && field_exists(command, "cwd"))
        return "the payload's cwd must be a string";
    if (plan->environment.bytes && scan_type_of(plan->environment) != SCAN_OBJECT)
        return "the payload's env must be an object";
    if (plan->input.bytes && scan_type_of(plan->input) != SCAN_STRING)
        return "the payload's stdin must be a string";
    if (!read_kill_after(command, &plan->kill_after))
        return "the payload's kill_after must be a duration";
    return NULL;
}

static struct phrase describe_failure(struct text run)
{
    if (field_is(run, "failure", "worker_lost"))
        return phrase_of("worker lost");
    if (field_is(run, "failure", "lease_expired"))
        return phrase_of("lease expired");
    const struct phrase exit = describe_exit(scan_find(run, "result"));
    return exit.text[0] ? exit : phrase_of("failed");
}

const char *payload_read_report(struct payload *payload, struct child_plan *plan)
{
    const struct text report = plan->payload;
    const struct text command = scan_find(report, "payload");
    const struct text run = scan_find(report, "run");
    payload->argv = allocated(calloc(4, sizeof *payload->argv));
    payload->argv[0] = allocated(strdup("/bin/sh"));
    payload->argv[1] = allocated(strdup("-c"));
    payload->argv[2] = copy_string(scan_find(command, "on_failure"));
    payload->failure = describe_failure(run);
    read_surroundings(payload, plan, command);
    plan->event = report;
    plan->failure = payload->failure.text;
    plan->input = member(scan_find(run, "result"), "output");
    plan->kill_after = ON_FAILURE_TIME_LIMIT;
    return payload->argv[2] ? NULL : "the failed timer's payload has no on_failure to run";
}

void payload_free(struct payload *payload)
{
    for (char **word = payload->argv; word && *word; word++)
        free(*word);
    free(payload->argv);
    free(payload->folder);
}
