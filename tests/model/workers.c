#include <inttypes.h>

#include "daemon/core/requests/answer.h"
#include "daemon/core/requests/control.h"
#include "daemon/core/requests/flow.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "tests/model/moves.h"

void move_take(void)
{
    const int connection = pick(CONNECTIONS);
    const int queue = pick(QUEUES);
    const int prefetch = pick(3);
    const struct order order = {.prefetch = (uint32_t)prefetch, .confirms = one_in(3)};
    uint64_t waiting;
    struct fault fault;
    naive.congested[connection] = one_in(6);
    naive.prefetch[connection][queue] = prefetch;
    naive.confirms[connection][queue] = order.confirms;
    naive.has_confirmed[connection] |= order.confirms;
    note_step("%d takes %d of q%d, congested %d, confirms %d", connection, prefetch, queue,
              naive.congested[connection], order.confirms);
    naive.silent[connection] = false;
    owner_note_request(driver.owners[connection]);
    owner_set_congested(driver.owners[connection], naive.congested[connection]);
    compare(answer_of(worker_take(driver.owners[connection], text_of(queue_names[queue]), &order,
                                  &waiting, &fault),
                      &fault),
            OK);
}

static void touch(struct job *job, int64_t number)
{
    const int64_t progress = maybe(2, pick(10));
    const int connection = pick(CONNECTIONS);
    if (job)
        answer_touch(job, driver.owners[connection]);
    if (job && progress != NONE && !job_set_progress(job, digit_text(progress)))
        disagree("there was no room for a progress");
    compare(job ? OK : NO_CHANGE, naive_touch(&naive, connection, number, progress));
}

void move_report(void)
{
    static const int outcomes[] = {ACKED, ACKED, RETRIED, RETRIED, REFUSED};
    const int64_t number = observed_job((uint64_t)pick(one_in(2) ? 2 : 8));
    const int64_t result = maybe(2, pick(10));
    const int64_t after = maybe(3, pick_time(3));
    const int outcome = outcomes[pick(COUNT_OF(outcomes))];
    const int method = pick(9);
    struct job *job = job_find(driver.space, (uint64_t)number);
    note_step("report %d, outcome %d, on job %" PRId64, method, outcome, number);
    if (!job || method == 0 || method == 8) {
        touch(job, number);
        return;
    }
    if (method == 1) {
        answer_release(job, nanos_max(0, after));
        compare(OK, naive_release(&naive, number, after));
        return;
    }
    if (method == 2) {
        answer_skip(job);
        compare(OK, naive_decline(&naive, number));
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

void move_steer_queue(void)
{
    const int number = pick(QUEUES);
    const struct text name = text_of(queue_names[number]);
    struct naive_queue *model = &naive.queues[number];
    struct fault fault;
    const struct queue *queue;
    model->was_steered = true;
    if (one_in(2)) {
        model->concurrency = one_in(2) ? pick(4) : 0;
        model->key_concurrency = one_in(2) ? pick(3) : 0;
        const struct queue_settings settings = {.concurrency = (uint64_t)model->concurrency,
                                                .key_concurrency =
                                                    (uint64_t)model->key_concurrency};
        queue = flow_set(driver.space, name, &settings, &fault);
    } else {
        const nanos duration = one_in(2) ? 0 : one_in(3) ? NEVER : pick_time(30);
        model->paused = duration > 0;
        model->resumes_at = nanos_add(naive.clocks[BOOTTIME].now, duration);
        queue = flow_pause(driver.space, name, duration, &fault);
    }
    note_step("steer q%d: concurrency %" PRId64 ", for each key %" PRId64 ", paused %d", number,
              model->concurrency, model->key_concurrency, model->paused);
    compare(answer_of(queue, &fault), OK);
}
