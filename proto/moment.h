/* Reads one of the kernel's clocks. */
#pragma once

#include <time.h>

#include "proto/nanos.h"

static inline nanos moment_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}
