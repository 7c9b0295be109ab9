#include "client/runner/run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/common/describe.h"
#include "client/common/json.h"
#include "client/runner/log.h"

/* An alert that hangs must not keep later ones waiting for good. */
#define ALERT_TIME_LIMIT (10 * MINUTE)

struct run *run_new(const struct timerd_event *assigned, enum run_kind kind)
{
    const struct text job = text_of(assigned->json);
    struct run *run = allocated(malloc(sizeof *run));
    *run = (struct run){
        .kind = kind, .source.id = assigned->id, .key = field_phrase(job, "key"), .ok_exits = {1}};
    if (kind == RUN_ALERT)
        run->source.name = field_phrase(scan_find(job, "payload"), "name");
    if (!run->source.name.text[0])
        run->source.name = field_phrase(job, "name");
    if (kind == RUN_COMMAND)
        sd_id128_randomize(&run->source.run);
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
    return run->kind != RUN_ALERT ? "the command"
           : run->is_recovery     ? "the on-recovery command"
                                  : "the on-failure command";
}

static void fail_to_start(struct run *run, const char *why)
{
    log_say(LOG_ENTRY_NOTE, LOG_ERR, &run->source, "%s", why);
    put_integer(&run->result, "exit", EXIT_CANNOT_RUN);
    put_string(&run->result, "output", why);
    run->stage = RUN_FINISHED;
}

static void launch(struct run *run, struct child_plan plan, size_t kept, struct relays *relays)
{
    int outputs[2];
    plan.outputs = outputs;
    const bool opened =
        transcript_open(&run->transcript, kept) &&
        relays_open(relays, &run->transcript, run->kind == RUN_WORK ? NULL : &run->source, outputs);
    if (opened && child_start(&run->child, &plan)) {
        run->stage = RUN_STARTED;
        log_say(LOG_ENTRY_START, LOG_INFO, &run->source, "%s started%s", subject(run),
                run->source.attempt > 1
                    ? phrase_of(" (attempt %" PRId64 ")", run->source.attempt).text
                    : "");
    } else {
        fail_to_start(run, phrase_of("cannot start %s: %s", subject(run), strerror(errno)).text);
        relays_detach(relays, &run->transcript);
    }
    if (opened) {
        close(outputs[0]);
        close(outputs[1]);
    }
}

static void start_command(struct run *run, struct child_plan plan, size_t kept,
                          struct relays *relays)
{
    struct fault fault;
    plan.command = command_payload_read(plan.payload);
    const struct text *values = plan.command.values;
    if (!command_payload_check(&plan.command, &fault)) {
        fail_to_start(run, fault.message);
        return;
    }
    plan.payload = values[COMMAND_KEY_PAYLOAD];
    if (values[COMMAND_KEY_KILL_AFTER].bytes)
        command_payload_duration(values[COMMAND_KEY_KILL_AFTER], &plan.kill_after);
    struct scanner statuses = items_of(values[COMMAND_KEY_OK_EXIT]);
    int64_t status;
    for (struct text item; items_next(&statuses, &item) && scan_integer(item, &status);)
        run->ok_exits[status / 64] |= UINT64_C(1) << status % 64;
    launch(run, plan, kept, relays);
}

static void start_alert(struct run *run, struct child_plan plan, size_t kept, struct relays *relays)
{
    const struct text report = plan.payload;
    const struct command_payload command = command_payload_read(scan_find(report, "payload"));
    plan.event = report;
    plan.payload = command.values[COMMAND_KEY_PAYLOAD];
    plan.kill_after = ALERT_TIME_LIMIT;
    plan.command = command_payload_for_alert(&command, COMMAND_ALERT_WANTS);
    struct text *values = plan.command.values;
    values[COMMAND_KEY_STDIN] = scan_find(scan_find(scan_find(report, "run"), "result"), "output");
    const bool has_recovery = scan_type_of(values[COMMAND_KEY_ON_RECOVERY]) == SCAN_STRING;
    run->is_recovery = has_recovery && field_is(report, "kind", "recovered");
    plan.alert = values[run->is_recovery ? COMMAND_KEY_ON_RECOVERY : COMMAND_KEY_ON_FAILURE];
    if (scan_type_of(plan.alert) == SCAN_STRING) {
        launch(run, plan, kept, relays);
    } else if (has_recovery) {
        /* Its owner wants to hear only of the recovery. */
        run->stage = RUN_FINISHED;
        run->outcome = RUN_SUCCEEDED;
    } else {
        fail_to_start(run, "the failed timer's payload has no on_failure to run");
        run->outcome = RUN_HOPELESS;
    }
}

void run_start(struct run *run, struct child_plan plan, size_t kept, struct relays *relays)
{
    plan.event = text_of(string_of(&run->assignment));
    plan.payload = scan_find(plan.event, "payload");
    if (run->kind == RUN_COMMAND)
        start_command(run, plan, kept, relays);
    else if (run->kind == RUN_ALERT)
        start_alert(run, plan, kept, relays);
    else
        launch(run, plan, kept, relays);
    buffer_free(&run->assignment);
}

/* Why the run has failed whatever its exit status, or NULL. The daemon itself records an abort. */
static const char *reason_of(const struct run *run)
{
    switch (run->child.cause) {
    case KEEPER_TIME_LIMIT:
        return "timed_out";
    case KEEPER_LEASE:
        return "lease_lost";
    case KEEPER_MEMORY:
        return "out_of_memory";
    case KEEPER_LOST:
        return "keeper_lost";
    case KEEPER_ORDERED:
        return !run->lease.is_revoked           ? "runner_stopped"
               : run->lease.state == LEASE_LOST ? "lease_lost"
                                                : NULL;
    case KEEPER_NO_CAUSE:
        break;
    }
    return run->child.stage == KEEPER_ASKING ? "condition_failed" : NULL;
}

static enum run_outcome outcome_of(const struct run *run)
{
    const struct child *child = &run->child;
    /* A command that is told to end may exit 0 with its work undone. */
    if (child->cause != KEEPER_NO_CAUSE || run->lease.is_revoked || !WIFEXITED(child->wait_status))
        return RUN_FAILED;
    if (child->stage == KEEPER_DECLINED)
        return RUN_DECLINED;
    const int status = WEXITSTATUS(child->wait_status);
    return child->stage == KEEPER_EXECUTING && (run->ok_exits[status / 64] >> status % 64 & 1)
               ? RUN_SUCCEEDED
               : RUN_FAILED;
}

static void log_outcome(struct run *run)
{
    const struct phrase exit = describe_exit(text_of(object_text(&run->result)));
    int priority = LOG_ERR;
    struct phrase what = phrase_of("failed (%s)", exit.text);
    if (run->child.cause == KEEPER_LEASE) {
        what = phrase_of("was ended, since its lease was not renewed (%s)", exit.text);
    } else if (run->lease.is_revoked) {
        priority = run->lease.state == LEASE_LOST ? LOG_ERR : LOG_NOTICE;
        what = phrase_of("was ended (%s)", exit.text);
    } else if (run->outcome != RUN_FAILED) {
        priority = LOG_INFO;
        what = phrase_of(run->outcome == RUN_DECLINED ? "was skipped by its only-if" : "succeeded");
    }
    run->source.lines = run->transcript.lines;
    log_say(LOG_ENTRY_END, priority, &run->source, "%s %s after %s", subject(run), what.text,
            format_span(run->length).text);
}

void run_tend(struct run *run, struct relays *relays, nanos *wake)
{
    if (!child_tend(&run->child, wake) || !relays_detach(relays, &run->transcript))
        return;
    run->stage = RUN_FINISHED;
    run->outcome = outcome_of(run);
    run->length = moment_on(CLOCK_BOOTTIME) - run->child.started_at;
    child_put_outcome(&run->child, &run->result);
    put_string(&run->result, "reason", reason_of(run));
    log_outcome(run);
    if (run->transcript.unlogged > 0)
        put_integer(&run->result, "unlogged", run->transcript.unlogged);
    transcript_end(&run->transcript);
    run->result_offset = transcript_put_tail(&run->transcript, &run->result);
}
