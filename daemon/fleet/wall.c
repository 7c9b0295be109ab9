#include "daemon/fleet/wall.h"

#include "proto/moment.h"

nanos wall_boottime(void)
{
    return moment_on(CLOCK_BOOTTIME);
}

/* The true lead lies between two bounds. Taking the lower makes timers late rather than early, and
 * keeping a lead that lies between them stops one slow answer from setting the clock back. */
nanos wall_correct(nanos lead, nanos sent, nanos reading, nanos answered)
{
    const nanos least = reading - answered;
    return lead < least || lead > reading - sent ? least : lead;
}
