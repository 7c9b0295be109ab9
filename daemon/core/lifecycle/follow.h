/* Tells followers what became of their head's occurrence.
 *
 * Telling one only adds to its backlog, which then fires or is skipped as usual. That makes no
 * event, so it can be done from anywhere: a few at once, the rest a step at a time, and any that
 * are left when the store wants to commit. So a success and what follows it are saved together.
 *
 * A commit can have thousands told faster than they fire, and a timer that came due then would wait
 * behind them all. So one that was idle keeps its place at the end of its heap, until a step
 * releases it. */
#pragma once

#include "daemon/core/state/chain.h"

/* Call once the timer is as the job or the skip has left it. `cause` is the seq of a success, or 0.
 */
void follow_announce(struct timer *timer, uint64_t cause, uint64_t skipped);

/* Releases a follower, or else tells one. The space must have some. */
void follow_step(struct space *space);

static inline bool follow_has_work(const struct space *space)
{
    return !list_is_empty(&space->unreleased) || !list_is_empty(&space->telling);
}

/* For the store: tells one more durable follower. False if the head had none left to tell. */
bool follow_tell_one(struct head *head);

/* Tells all that are left. */
void follow_catch_up(struct head *head);
