/* All about one timer, as `get` shows it to people. */
#pragma once

#include "client/cli/queues.h"

void details_print(struct text timer, const struct listing *queues,
                   const struct listing *followers);
