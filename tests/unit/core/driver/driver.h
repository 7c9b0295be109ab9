/* Stands in for the daemon around a core: a machine whose clocks move only when told to, a disk in
 * memory, and some connections. There is one in each test's process. */
#pragma once

#include "daemon/calendar/zones.h"
#include "daemon/core/requests/core.h"
#include "tests/support/harness.h"

/* The wall clock at the start: 2027-01-01 00:00 UTC. */
#define DRIVER_EPOCH (INT64_C(1798761600) * SECOND)
#define DRIVER_CONNECTIONS 3

struct driver {
    struct core *core;
    struct space *space;
    struct owner *owners[DRIVER_CONNECTIONS];
    struct readings kernel;
    struct zones *zones;
    const char *local_zone_file;
    int boots;
    void (*on_event)(const struct event *event);
};

extern struct driver driver;

/* Starts on a machine that has been up for an hour. When the test ends, all that is left is
 * removed, and the core must then be charged for nothing. */
void driver_start(void (*on_event)(const struct event *event));

/* Hands the events of the last call to `on_event`, and clears them. */
void driver_take_events(void);

/* Does all the work that is due, as the daemon's loop would. */
void driver_run(void);

/* Moves the machine's clocks. The core sees that at driver_read_clocks. */
void machine_pass(nanos time);
void machine_suspend(nanos time);
void machine_reboot(nanos downtime);
void driver_read_clocks(void);

/* How long the daemon would sleep, or NEVER. */
nanos driver_time_to_wake(void);

void driver_save(void);

/* Loses all that is unsaved, and starts a new core from the disk. Sweeps and ticks must have ended.
 */
void driver_restart(void);

/* The same, with a new disk. Only ids and serials go on rising. */
void driver_restart_empty(void);

/* Closes the connection, and opens a new one in its place. */
void driver_reconnect(int connection);

/* Fails the test if the namespace's heaps, tables, lists and counts disagree. */
void check_invariants(const struct space *space);
