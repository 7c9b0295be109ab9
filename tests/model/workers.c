#include <inttypes.h>

#include "daemon/core/requests/answer.h"
#include "daemon/core/requests/control.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "tests/model/moves.h"

void move_take(void)
{
    const int connection = pick(CONNECTIONS);
    const int queue = pick(QUEUES);
    const int prefetch = pick(3);
    uint64_t waiting;
    struct fault fault;
    naive.congested[connection] = one_in(6);
    naive.prefetch[connection][queue] = prefetch;
    note_step("%d takes %d of q%d, congested %d", connection, prefetch, queue,
              naive.congested[connection]);
    naive.silent[connection] = false;
    owner_note_request(driver.owners[connection]);
    owner_set_congested(driver.owners[connection], naive.congested[connection]);
    compare(
        answer_of(worker_take(driver.owners[connection], text_of(queue_names[queue]),
                              &(struct order){.prefetch = (uint32_t)prefetch}, &waiting, &fault),
                  &fault),
        OK);
}

static void touch(struct job *job, int64_t number)
{
    const int64_t progress = maybe(2, pick(10));
    if (job)
        answer_touch(job, driver.owners[0]);
    if (job && progress != NONE && !job_set_progress(job, digit_text(progress)))
        disagree("there was no room for a progress");
    compare(job ? OK : NO_CHANGE, naive_touch(&naive, number, progress));
}

void move_report(void)
{
    static const int outcomes[] = {ACKED, ACKED, RETRIED, RETRIED, REFUSED};
    const int64_t number = observed_job((uint64_t)pick(one_in(2) ? 2 : 8));
    const int64_t result = maybe(2, pick(10));
    const int64_t after = maybe(3, pick_time(3));
    const int outcome = outcomes[pick(COUNT_OF(outcomes))];
    const int method = pick(7);
    struct job *job = job_find(driver.space, (uint64_t)number);
    note_step("report %d, outcome %d, on job %" PRId64, method, outcome, number);
    if (!job || method == 0) {
        touch(job, number);
        return;
    }
    if (method == 1) {
        answer_release(job, nanos_max(0, after));
        compare(OK, naive_release(&naive, number, after));
        return;
    }
    struct fault fault;
    const struct text text = digit_text(result);
    const bool is_taken = outcome == ACKED ? answer_ack(job, (struct work_done){text, 0}, &fault)
                          : outcome == RETRIED
                              ? answer_retry(job, after, (struct work_done){text, 0}, &fault)
                              : answer_fail(job, (struct work_done){text, 0}, &fault);
    observe_choices(&naive);
    compare(answer_of(is_taken, &fault), naive_report(&naive, number, outcome, after, result));
}

void move_abort(void)
{
    const int name = pick(NAMES);
    bool had_job = true;
    struct fault fault;
    note_step("abort %s", timer_names[name]);
    const bool is_found =
        control_abort(driver.space, text_of(timer_names[name]), 0, &had_job, &fault);
    compare(had_job ? answer_of(is_found, &fault) : NO_CHANGE, naive_abort(&naive, name));
}

void move_retry(void)
{
    const int name = pick(NAMES);
    const struct naive_job *job = &naive.timers[name].job;
    /* Whether a backoff that is over still counts depends on whether the core has looked. */
    if (job->may_be_unnoticed && job->not_before <= naive.clocks[MONOTONIC].now)
        return;
    bool changed = true;
    struct fault fault;
    note_step("retry %s", timer_names[name]);
    struct timer *timer = timer_find(driver.space, text_of(timer_names[name]), 0, &fault);
    const bool is_taken = timer && control_retry(timer, &changed, &fault);
    compare(changed ? answer_of(is_taken, &fault) : NO_CHANGE, naive_retry(&naive, name));
}
