/* Handles a session's requests, one at a time, and makes their replies. */
#pragma once

#include "daemon/rpc/session.h"

/* `line` is absent for one that was too long. */
void dispatch_line(struct session *session, struct text line);

/* False once the batch has ended. */
bool dispatch_next_in_batch(struct session *session);

/* One more step of a long call. False if it is blocked by another. */
bool dispatch_continue(struct session *session);

/* For the tenant's `answering` session, once the events of its request have been sent. */
void dispatch_send_reply(struct session *session);
