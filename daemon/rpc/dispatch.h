/* Handles a session's requests, one at a time, and makes their replies. */
#pragma once

#include "daemon/rpc/session.h"

/* A bounded piece of its work, which may free it. False if others should go first. */
bool dispatch_step(struct session *session);

/* For the tenant's `answering` session, once the events of its request have been sent. */
void dispatch_send_reply(struct session *session);
