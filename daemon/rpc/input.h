/* The half of a session that reads, and that decides when it must not. */
#pragma once

#include "daemon/rpc/session.h"

/* Whether its buffers let it take more input. If not, it is woken when they may. */
bool input_may_go_on(struct session *session);

/* One read from the transport, which invalidates the session's `line`. */
void input_read_some(struct session *session);
