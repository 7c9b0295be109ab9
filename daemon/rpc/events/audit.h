/* Logs who changed a timer that has a history.
 *
 * A request's change events are sent before anything else happens in its namespace, so each one
 * that is sent while `actor` is set is that session's doing. The rate is limited for each namespace
 * alone, so that nobody's flood hides another's change. */
#pragma once

#include "daemon/rpc/session.h"

struct audit {
    const struct session *actor; /* NULL unless a request's events are being sent */
    bool had_history;            /* the timer that this request replaces or edits */
    uint32_t lines;
    nanos since; /* on the real monotonic clock */
};

/* Call with the timer that a request is about to replace or edit, or NULL. */
void audit_note_old(struct audit *audit, const struct timer *old);

void audit_change(struct audit *audit, const struct event *event);
