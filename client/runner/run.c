#include "client/runner/run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/common/describe.h"
#include "client/common/json.h"
#include "client/runner/log.h"

/* An alert that hangs must not keep later ones waiting for good. */
#define ALERT_TIME_LIMIT (10 * MINUTE)

struct run *run_new(const struct timerd_event *assigned, enum run_kind kind)
{
    const struct text job = text_of(assigned->json);
    struct run *run = allocated(calloc(1, sizeof *run));
    run->kind = kind;
    if (kind == RUN_ALERT)
        run->name = field_phrase(scan_find(job, "payload"), "name");
    if (!run->name.text[0])
        run->name = field_phrase(job, "name");
    run->id = assigned->id;
    buffer_add(&run->assignment, job);
    return run;
}

void run_free(struct run *run)
{
    buffer_free(&run->assignment);
    transcript_close(&run->transcript);
    buffer_free(&run->result);
    free(run);
}

static const char *subject(const struct run *run)
{
    return run->kind == RUN_ALERT ? "the on-failure command" : "the command";
}

static void fail_to_start(struct run *run, const char *why)
{
    log_note(LOG_ERR, run->name.text, "%s", why);
    put_integer(&run->result, "exit", EXIT_CANNOT_RUN);
    put_string(&run->result, "output", why);
    run->stage = RUN_FINISHED;
}

static void launch(struct run *run, struct child_plan plan, size_t kept, struct relays *relays)
{
    int outputs[2];
    plan.outputs = outputs;
    const bool opened = transcript_open(&run->transcript, kept) &&
                        relays_open(relays, &run->transcript,
                                    run->kind == RUN_WORK ? NULL : run->name.text, outputs);
    if (opened && child_start(&run->child, &plan)) {
        run->stage = RUN_STARTED;
        run->started_at = moment_on(CLOCK_BOOTTIME);
        log_note(LOG_INFO, run->name.text, "%s started%s", subject(run),
                 run->attempt > 1 ? phrase_of(" (attempt %" PRId64 ")", run->attempt).text : "");
    } else {
        fail_to_start(run, phrase_of("cannot start %s: %s", subject(run), strerror(errno)).text);
        relays_detach(relays, &run->transcript);
    }
    if (opened) {
        close(outputs[0]);
        close(outputs[1]);
    }
}

/* Each of these two completes the plan from its payload, or says what is wrong with that. */
static bool plan_command(struct child_plan *plan, struct fault *fault)
{
    plan->command = command_payload_read(plan->payload);
    plan->payload = plan->command.values[COMMAND_KEY_PAYLOAD];
    const struct text limit = plan->command.values[COMMAND_KEY_KILL_AFTER];
    return command_payload_check(&plan->command, fault) &&
           (!limit.bytes || command_payload_duration(limit, &plan->kill_after));
}

static bool plan_alert(struct child_plan *plan, struct fault *fault)
{
    const struct text report = plan->payload;
    const struct command_payload command = command_payload_read(scan_find(report, "payload"));
    plan->is_alert = true;
    plan->event = report;
    plan->payload = command.values[COMMAND_KEY_PAYLOAD];
    plan->kill_after = ALERT_TIME_LIMIT;
    plan->command = command_payload_for_alert(&command, COMMAND_ALERT_WANTS);
    plan->command.values[COMMAND_KEY_STDIN] =
        scan_find(scan_find(scan_find(report, "run"), "result"), "output");
    return scan_type_of(command.values[COMMAND_KEY_ON_FAILURE]) == SCAN_STRING ||
           REFUSE_VALUE(fault, "the failed timer's payload has no on_failure to run");
}

void run_start(struct run *run, struct child_plan plan, size_t kept, struct relays *relays)
{
    struct fault fault;
    plan.event = text_of(string_of(&run->assignment));
    plan.payload = scan_find(plan.event, "payload");
    if (run->kind == RUN_WORK ||
        (run->kind == RUN_ALERT ? plan_alert : plan_command)(&plan, &fault)) {
        launch(run, plan, kept, relays);
    } else {
        fail_to_start(run, fault.message);
        run->outcome = run->kind == RUN_ALERT ? RUN_HOPELESS : RUN_FAILED;
    }
    buffer_free(&run->assignment);
}

static void log_outcome(struct run *run)
{
    const char *name = run->name.text;
    const struct phrase exit = describe_exit(text_of(object_text(&run->result)));
    const struct phrase span = format_span(moment_on(CLOCK_BOOTTIME) - run->started_at);
    if (run->child.cause == KEEPER_LEASE || run->lease.is_revoked)
        log_note(run->lease.state == LEASE_LOST || run->child.cause == KEEPER_LEASE ? LOG_ERR
                                                                                    : LOG_NOTICE,
                 name, "%s was ended%s (%s) after %s", subject(run),
                 run->child.cause == KEEPER_LEASE ? ", since its lease was not renewed" : "",
                 exit.text, span.text);
    else if (run->outcome == RUN_SUCCEEDED)
        log_note(LOG_INFO, name, "%s succeeded after %s", subject(run), span.text);
    else
        log_note(LOG_ERR, name, "%s failed (%s) after %s", subject(run), exit.text, span.text);
}

void run_tend(struct run *run, struct relays *relays, nanos *wake)
{
    if (!child_tend(&run->child, wake) || !relays_detach(relays, &run->transcript))
        return;
    /* A command that is cut short for want of a lease may exit 0 with its work undone. */
    const bool was_cut_short = run->child.cause == KEEPER_LEASE || run->lease.is_revoked;
    run->outcome = run->child.wait_status == 0 && !was_cut_short ? RUN_SUCCEEDED : RUN_FAILED;
    run->stage = RUN_FINISHED;
    child_put_outcome(&run->child, &run->result);
    log_outcome(run);
    if (run->transcript.unlogged > 0)
        put_integer(&run->result, "unlogged", run->transcript.unlogged);
    transcript_end(&run->transcript);
    run->result_offset = transcript_put_tail(&run->transcript, &run->result);
}
