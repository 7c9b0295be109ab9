/* Names of timers, groups, clocks and queues, and the patterns that match them. */
#pragma once

#include "proto/fault.h"
#include "proto/text.h"

bool name_check(struct text name, struct fault *fault);
bool pattern_check(struct text pattern, struct fault *fault);

/* The part before the first '/'; absent if there is no '/'. */
struct text name_group(struct text name);

bool pattern_has_wildcard(struct text pattern);

/* The one group that every match is in; absent if there is no such group. */
struct text pattern_group(struct text pattern);

/* Takes time linear in the name: no pattern makes it backtrack. */
bool pattern_match(struct text pattern, struct text name);
