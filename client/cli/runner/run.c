#include "client/cli/runner/run.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/text/describe.h"
#include "proto/duration.h"

struct run *run_new(const struct timerd_event *assigned)
{
    struct run *run = allocated(calloc(1, sizeof *run));
    run->name = field_phrase(text_of(assigned->json), "name");
    run->id = assigned->id;
    buffer_add(&run->assignment, text_of(assigned->json));
    return run;
}

void run_free(struct run *run)
{
    buffer_free(&run->assignment);
    buffer_free(&run->tail);
    buffer_free(&run->result);
    free(run);
}

static void fail_to_start(struct run *run, const char *why)
{
    complain("%s: %s", run->name.text, why);
    put_integer(&run->result, "exit", EXIT_CANNOT_RUN);
    put_output(&run->result, text_of(why));
    run->stage = RUN_FINISHED;
}

static void launch(struct run *run, struct child_plan plan, struct relays *relays)
{
    int outputs[2];
    plan.outputs = outputs;
    const bool opened = relays_open(relays, &run->tail, outputs);
    if (opened && child_start(&run->child, &plan)) {
        run->stage = RUN_STARTED;
    } else {
        fail_to_start(run, phrase_of("cannot start the command: %s", strerror(errno)).text);
        relays_detach(relays, &run->tail);
    }
    if (opened) {
        close(outputs[0]);
        close(outputs[1]);
    }
}

/* A copy of a string that can be passed to the kernel; NULL for any other value. */
static char *copy_string(struct text value)
{
    struct buffer copy = {0};
    add_bare(&copy, value);
    if (scan_type_of(value) != SCAN_STRING || strlen(string_of(&copy)) < copy.length)
        buffer_free(&copy);
    return copy.bytes;
}

static bool read_kill_after(struct text job, nanos *kill_after)
{
    if (!field_exists(job, "kill_after"))
        return true;
    struct buffer bare = {0};
    struct fault ignored;
    add_bare(&bare, scan_find(job, "kill_after"));
    const bool is_duration = duration_parse(buffer_text(&bare), kill_after, &ignored);
    buffer_free(&bare);
    return is_duration;
}

/* Anyone in the namespace can put any payload in the queue, so none of it is taken for granted. */
static void launch_own_command(struct run *run, struct child_plan plan, struct relays *relays)
{
    const struct text job = plan.payload;
    const struct text words = scan_find(job, "argv");
    char **argv = allocated(calloc(words.length + 1, sizeof *argv));
    size_t count = 0;
    struct text word;
    for (struct scanner items = items_of(words); items_next(&items, &word); count++)
        if (!(argv[count] = copy_string(word)))
            break;
    char *folder = copy_string(scan_find(job, "cwd"));
    plan.argv = argv;
    plan.folder = folder;
    plan.environment = scan_find(job, "env");
    plan.payload = field_exists(job, "payload") ? scan_find(job, "payload") : (struct text){0};

    if (count == 0 || word.bytes)
        fail_to_start(run, "the payload needs argv, a list of strings; 'timerctl set NAME ... -- "
                           "COMMAND' makes one");
    else if (!folder && field_exists(job, "cwd"))
        fail_to_start(run, "the payload's cwd must be a string");
    else if (field_exists(job, "env") && scan_type_of(plan.environment) != SCAN_OBJECT)
        fail_to_start(run, "the payload's env must be an object");
    else if (!read_kill_after(job, &plan.kill_after))
        fail_to_start(run, "the payload's kill_after must be a duration");
    else
        launch(run, plan, relays);
    for (size_t i = 0; i < count; i++)
        free(argv[i]);
    free(argv);
    free(folder);
}

void run_start(struct run *run, char *const *program, nanos kill_after, struct relays *relays)
{
    const struct text event = text_of(string_of(&run->assignment));
    const struct child_plan plan = {
        .argv = program,
        .event = event,
        .payload = scan_find(event, "payload"),
        .kill_after = kill_after,
    };
    if (program)
        launch(run, plan, relays);
    else
        launch_own_command(run, plan, relays);
}

void run_finish(struct run *run, struct relays *relays)
{
    relays_detach(relays, &run->tail);
    child_put_outcome(&run->child, &run->result);
    run->succeeded = run->child.wait_status == 0;
    if (!run->succeeded)
        complain("%s: the command failed (%s)", run->name.text,
                 describe_exit(text_of(object_text(&run->result))).text);
    put_output(&run->result, buffer_text(&run->tail));
    run->stage = RUN_FINISHED;
}
