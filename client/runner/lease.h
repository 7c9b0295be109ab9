/* What a worker and the daemon tell each other about one run: its lease, progress and result.
 *
 * A command begins only once a touch of its job has been saved and answered. So the daemon knows
 * that a job with no touch never began, and can give it to another worker at no cost.
 *
 * A command is gone before its lease ends. Each touch moves the keeper's deadline, which is counted
 * from when the touch was sent, and so always comes before the daemon's.
 *
 * A restart must not start a command twice. After one, each job in hand is touched, and goes on
 * under its old string. If the daemon could not save it, as on a full disk, the lease is lost and
 * the job will be assigned again under a new string, which the run that is under way, or has
 * finished unreported, adopts. */
#pragma once

#include "client/runner/run.h"

/* What all of a worker's leases have in common. */
struct lease_holder {
    struct timerd *timerd; /* NULL while the daemon is away */
    bool is_shared;        /* other hosts may get the job, so only a confirmed lease counts */
    bool is_stopping;
    struct phrase host;
};

/* Whether the run is for this job, and can adopt it. */
bool lease_fits(const struct run *run, const struct timerd_event *assigned);
void lease_accept(struct run *run, const struct timerd_event *assigned);

/* For when the connection is lost. */
void lease_doubt(struct run *run);

/* Whether an admitted run may start, and with which deadlines. */
bool lease_allows_start(const struct lease_holder *holder, const struct run *run,
                        struct keeper_deadlines *limits);

/* Each of these is false if the run has no more use, and should be dropped. */

/* Takes a reply or a job.revoked, which it ignores if that is about another run. */
bool lease_hear(const struct lease_holder *holder, struct run *run,
                const struct timerd_event *event);

/* Sends what is due, and lowers `*wake` as it needs. */
bool lease_tend(const struct lease_holder *holder, struct run *run, nanos *wake);
