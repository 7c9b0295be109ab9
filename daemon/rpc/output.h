/* The half of a session that queues and writes, and that decides what is dropped. */
#pragma once

#include "daemon/rpc/session.h"

/* Call after the transport's `write` gave WOULD_BLOCK, once it no longer would. */
void output_writable(struct session *session);

/* Puts the session in line for a step. */
void output_schedule(struct session *session);

/* Queues a notification, or counts it as dropped. `line` is absent if it could not be made.
 * `ticket` is that of the commit that it waits for, or 0. */
void output_notify(struct session *session, struct text line, uint64_t ticket);

/* Queues an assignment or a revocation, which is never dropped. */
void output_to_worker(struct session *session, struct text line, uint64_t ticket);

/* Queues a remembered firing, or counts it as dropped. It goes ahead of the two kinds above, which
 * are postponed until the replay ends. */
void output_replay(struct session *session, struct text line);
void output_end_replay(struct session *session);

/* Queues `reply`, alone or in the batch. */
void output_reply(struct session *session);
void output_end_batch(struct session *session);

void output_want_flush(struct session *session);
void output_flush(struct session *session);

/* Brings its charge up to date. */
void output_recount(struct session *session);

/* Lets the next session that waits for its account's budget try again. */
void output_wake_waiting(struct account *account);

/* Throws away its output, from now on too. */
void output_go_deaf(struct session *session);
