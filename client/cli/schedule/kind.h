/* Tells apart the files that timerctl reads, so that each command can point to the right one. */
#pragma once

#include "proto/text.h"

enum kind {
    KIND_UNKNOWN,
    KIND_CRONTAB,
    KIND_SCHEDULE_FILE,
    KIND_EXPORT,
};

/* Complains and is false if a file that starts so is plainly of another kind than `wanted`. */
bool kind_check(struct text start, const char *name, enum kind wanted);
