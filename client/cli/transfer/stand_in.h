/* Release 1.0 has no dry run. To have it check an entry, import sends the entry under the name of a
 * paused timer that ends with the connection, in ways that cannot fire. */
#pragma once

#include "client/common/format.h"
#include "proto/buffer.h"

struct phrase stand_in_name(void);

/* These put params of timer.set. The first makes the stand-in. */
void stand_in_put_first(struct buffer *params, const char *name);
void stand_in_put_params(struct buffer *params, const char *name, struct text entry);

/* Only setting a schedule shows that it has a date left. False if the entry needs no such check. */
bool stand_in_put_schedule(struct buffer *params, const char *name, struct text entry);
