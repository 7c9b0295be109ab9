/* What only the core's own files may call, with the headers that no other folder includes.
 * Each function is in the file that its prefix names. */
#pragma once

#include "daemon/core/control.h"
#include "daemon/core/core.h"
#include "daemon/core/group.h"
#include "daemon/core/owner.h"
#include "daemon/core/queue.h"
#include "daemon/core/schedule.h"

struct clock *clock_new_kernel(struct space *space, enum kernel_clock kernel);
struct clock *clock_add(struct space *space, const struct clock_spec *spec, struct fault *fault);
void clock_destroy(void *clock);

/* Room for one more timer. */
bool clock_reserve(struct clock *clock);
void clock_unreserve(struct clock *clock);

/* Moves a manual clock on by `delta` times its scale. */
void clock_advance(struct clock *clock, struct fine_nanos delta);

/* Call after a change to the heap `due`. */
void clock_rearm(struct clock *clock);

/* Deleting: first no more timers and no more firings; then, once it is empty, no more clock. */
void clock_doom(struct clock *clock);
void clock_remove(struct clock *clock);

/* Undoes `pins++`, and frees a removed clock with its last pin. */
void clock_unpin(struct clock *clock);

/* Sets both flags, and is true if that stopped or started the timer. */
bool control_set_flags(struct timer *timer, bool paused, bool group_paused);

/* control_retry without its check of the store. True if it changed anything. */
bool control_can_hasten(const struct timer *timer);
bool control_hasten(struct timer *timer);

/* Finds or makes the group, and pins it. */
struct group *group_pin(struct space *space, struct text name, struct fault *fault);
void group_unpin(struct group *group);

/* These do nothing for a timer in no group. Joining sets its `group_paused`. */
bool group_join(struct timer *timer, struct fault *fault);
void group_leave(struct timer *timer);

/* Whether the timer is in a group that is paused. */
bool group_holds(const struct timer *timer);

/* These set the flag only: a sweep then brings the members in line. */
bool group_set_pause(struct group *group, enum lifetime lifetime, struct owner *owner,
                     struct fault *fault);
void group_clear_pause(struct group *group);

/* Frees the share. True if it was the last, so that the pause should now be cleared. */
bool group_drop_share(struct share *share);

void group_destroy(void *object);

/* Records a finished attempt, whose result is borrowed. At the limit, old runs or the result give
 * way. */
void history_add(struct job *job, struct run run);

/* Counts it in `failures` or `last_ok`. */
void history_count(struct job *job, const struct run *run);

/* With no `history`, a timer's last run is always its own, which clients that poll it rely on. */
bool history_takes_others_runs(const struct job *job);

/* Drops the runs that the job's terms no longer keep. */
void history_trim(struct job *job);
void history_clear(struct job *job);

/* `to` has no runs yet. */
void history_move(struct job *from, struct job *to);

size_t history_cost(const struct job *job);

bool history_import(struct job *job, const struct run *run, struct fault *fault);
bool history_restore_last(struct job *job, const struct job_record *record, struct fault *fault);
bool history_restore_earlier(struct job *job, const struct run_record *record, struct fault *fault);

void job_open(struct job *job, const struct firing *firing);

/* Moves it to `state`, with `deadline` for backoff and assignment. Ready may come out as parked. */
void job_enter(struct job *job, enum job_state state, nanos deadline);

/* Makes it ready, at once or after a backoff. */
void job_queue_after(struct job *job, nanos wait);

/* Tells its worker, if it has one that was not told to abort it. Takes NULL. */
void job_revoke(const struct job *job, enum revocation_reason reason);

/* Parks or readies an unassigned job, after a change in what keeps it waiting. Takes NULL. */
void job_reconsider(struct job *job);

void job_assign(struct job *job, struct worker *worker);
void job_reach_deadline(struct job *job);
void job_lose_worker(struct job *job);

void owner_add_timer(struct owner *owner, struct timer *timer);

/* Refuses `wake` and `boot` where they are not allowed. */
bool owner_check_rights(const struct owner *owner, const struct timer_spec *spec,
                        struct fault *fault);

/* One step of clearing up after a closed owner. */
void owner_clear_some(struct owner *owner);

/* Finds or makes the policy, and takes a job's room in its queue and among the deadlines. */
struct policy *policy_join(struct space *space, const struct timer_spec *spec, struct fault *fault);
void policy_leave(struct policy *policy);

/* Takes NULL. */
size_t policy_refund_on_leaving(const struct policy *policy);

/* Finds or makes the queue, and pins it. */
struct queue *queue_pin(struct space *space, struct text name, struct fault *fault);
void queue_unpin(struct queue *queue);
void queue_reconsider(struct queue *queue);
void queue_destroy(void *queue);

void queue_give_job(struct worker *worker, struct job *job);
void queue_take_back_job(struct worker *worker, struct job *job);

/* Puts it in line or takes it out, or frees it if it has stopped and has no job. */
void queue_reconsider_worker(struct worker *worker);

/* One step of clearing up after a closed owner's worker. */
void queue_clear_worker_some(struct worker *worker);

/* The stages of putting a record back, which an import shares with a start. restore_prepare is as
 * timer_prepare. */
bool restore_check_timer(const struct timer_record *record, const struct clock *clock,
                         struct fault *fault);
struct timer *restore_prepare(struct clock *clock, struct table_key key,
                              const struct timer_record *record, struct fault *fault);
bool restore_check_clock(const struct clock_record *record, struct fault *fault);
void restore_position(struct clock *clock, const struct clock_record *record);
void restore_job(struct job *job, const struct job_record *record);
void restore_place(struct timer *timer, const struct progress *progress);

/* These change the timer's own fields only: the caller then places it. */
bool schedule_begin(struct timer *timer, const struct timer_spec *spec, struct fault *fault);
void schedule_set_next(struct timer *timer, struct next next);
void schedule_pass(struct timer *timer, const struct stretch *stretch);
void schedule_drop(struct timer *timer, const struct stretch *stretch);

/* For a timer with `rest`, when its job opens and when that has ended. They do nothing to another.
 */
void schedule_await_job(struct timer *timer);
void schedule_rest(struct timer *timer);

struct event *space_emit(struct space *space, enum event_kind kind, const struct timer *timer);
uint64_t space_take_id(struct space *space);

uint64_t space_draw_random(struct space *space);

/* Advances `serial` or `last_job_number`. */
uint64_t space_count_up(struct space *space, uint64_t *counter);

static inline void space_await(struct space *space, uint64_t ticket)
{
    if (ticket > space->awaited_ticket)
        space->awaited_ticket = ticket;
}

/* A saturated deadline is never due, even on a saturated clock. */
static inline bool is_due(nanos deadline, nanos now)
{
    return deadline <= now && deadline != NEVER;
}

struct space *step_new_space(struct core *core);

/* Finishes what is half cleared up, after which step_free_space need not unlink anything. */
void step_wind_up(struct space *space);
void step_free_space(struct space *space);

/* Clears a group's pause, whatever the state of the store, then does `action` to its members. */
void sweep_begin_unpausing(struct sweep *sweep, struct group *group, enum sweep_action action);

/* Starts, or starts again, the namespace's own sweep over its realtime timers. */
void sweep_begin_redating(struct space *space, enum sweep_action action);

/* Takes all that a timer needs, and changes nothing that a client can see. Call it within a quota
 * trial, and follow it with timer_take_name, timer_install or timer_discard. */
struct timer *timer_prepare(struct clock *clock, struct table_key key,
                            const struct timer_spec *spec, bool needs_details, struct fault *fault);
void timer_discard(struct timer *timer);

/* Passes on the runs of the timer that it is about to replace, which may be NULL. */
void timer_inherit(struct timer *timer, struct timer *old);

/* Gives it a new id, and the place of `old` if that is not NULL. */
void timer_take_name(struct timer *timer, struct timer *old, struct owner *owner);

/* For a timer that has an id, and whose name is free. */
void timer_install(struct timer *timer, uint64_t id, bool withdrawn);

/* What removing it would free, apart from its runs. Takes NULL. */
size_t timer_refund_on_removal(const struct timer *timer);

/* Takes it out of its namespace. If a worker has its job, it lives on as withdrawn. */
void timer_remove(struct timer *timer);

void unsaved_init(struct unsaved *unsaved);

/* Refuses, as `store_unavailable`, a durable change while saving fails. */
bool unsaved_check_writable(const struct space *space, bool is_durable, struct fault *fault);

/* The next four raise the space's awaited_ticket, and those for timers
 * and clocks do nothing unless it is durable. */

void unsaved_add_timer(struct timer *timer);
void unsaved_add_group(struct group *group);
void unsaved_add_clock(struct clock *clock);

/* For an outcome that rests on the timer's state without changing it. */
void unsaved_await_timer(const struct timer *timer);
