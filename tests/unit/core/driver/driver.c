#include "tests/unit/core/driver/driver.h"

#include <inttypes.h>
#include <stdio.h>

#include "daemon/core/requests/answer.h"
#include "daemon/core/requests/flow.h"
#include "daemon/core/requests/sweep.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/owner.h"
#include "tests/unit/core/driver/disk.h"

enum {
    ENDLESS = 5000000
};

struct driver driver;
static struct disk disk;

static void connect_as(int connection)
{
    driver.owners[connection] = owner_new(driver.space, NULL);
    if (!driver.owners[connection])
        test_fail("out of memory");
    /* The last connection is not allowed to wake the machine. */
    if (connection < DRIVER_CONNECTIONS - 1)
        driver.owners[connection]->wake_refusal = NULL;
}

static void start_core(void)
{
    struct core_options options = {
        .seed = {{disk.used.id, (uint64_t)driver.boots}},
        .max_memory = 1024 * MIB,
        .max_total_memory = UINT64_C(4096) * MIB,
        .kernel = driver.kernel,
        .anchor = disk.has_anchor ? &disk.anchor : NULL,
        .used = disk.used,
    };
    snprintf(options.boot.text, sizeof options.boot.text, "boot %d", driver.boots);
    driver.core = core_new(&options);
    driver.space = driver.core ? core_space(driver.core, (struct space_key){SPACE_USER, 1}) : NULL;
    if (!driver.space)
        test_fail("out of memory");
    disk_load(&disk, driver.core);
    for (int connection = 0; connection < DRIVER_CONNECTIONS; connection++)
        connect_as(connection);
}

static void finish(struct sweep *sweep)
{
    while (sweep_step(sweep))
        driver_take_events();
}

static void remove_everything(struct space *space)
{
    struct sweep sweep;
    struct fault fault;
    sweep_begin_pattern(&sweep, space, SWEEP_CANCEL, TEXT("*"));
    finish(&sweep);
    struct table_cursor cursor = {0};
    for (struct job *job; (job = table_next(&space->assigned, &cursor)); driver_take_events())
        answer_release(job, 0);
    cursor = (struct table_cursor){0};
    for (struct group *group; (group = table_next(&space->groups, &cursor)); finish(&sweep))
        sweep_begin_group_delete(&sweep, space, group_name(group));
    cursor = (struct table_cursor){0};
    space->core->unsaved.is_failing = false;
    for (struct queue *queue; (queue = table_next(&space->queues, &cursor));) {
        flow_resume(space, queue_name(queue), &fault);
        flow_set(space, queue_name(queue), &(struct queue_settings){0}, &fault);
    }
    cursor = (struct table_cursor){0};
    for (struct clock *clock; (clock = table_next(&space->clocks, &cursor)); finish(&sweep))
        sweep_begin_clock_delete(&sweep, clock, &fault);
}

static void stop(void *unused)
{
    (void)unused;
    driver.on_event = NULL;
    for (int connection = 0; connection < DRIVER_CONNECTIONS; connection++)
        owner_close(driver.owners[connection]);
    do
        step_clear_events(driver.space);
    while (step_clear_up(driver.space));
    remove_everything(driver.space);
    driver_save();
    check_invariants(driver.space);
    const struct unsaved *unsaved = &driver.core->unsaved;
    if (driver.space->quota.used || disk.count || unsaved->durable_timers ||
        unsaved->durable_clocks)
        test_fail("left behind: %" PRIu64 " bytes, %zu rows, %zu timers and %zu clocks",
                  driver.space->quota.used, disk.count, unsaved->durable_timers,
                  unsaved->durable_clocks);
    core_free(driver.core);
    zones_free(driver.zones);
    disk_free(&disk);
    driver.core = NULL;
}

static void stop_if_running(void *unused)
{
    if (driver.core)
        stop(unused);
}

void driver_start(void (*on_event)(const struct event *event))
{
    const char *zone_file = driver.local_zone_file;
    if (driver.core)
        stop(NULL);
    else
        zone_file = test_format("%s/localtime", test_folder());
    driver = (struct driver){
        .kernel = {{HOUR, HOUR, DRIVER_EPOCH}},
        .zones = zones_new("/usr/share/zoneinfo", zone_file),
        .local_zone_file = zone_file,
        .on_event = on_event,
    };
    start_core();
    test_defer(stop_if_running, NULL);
}

void driver_take_events(void)
{
    for (uint32_t i = 0; driver.on_event && i < driver.space->event_count; i++)
        driver.on_event(&driver.space->events[i]);
    step_clear_events(driver.space);
}

void driver_run(void)
{
    step_settle(driver.space);
    if (core_take_due_space(driver.core)) {
        for (int steps = 0; step_once(driver.space); steps++) {
            driver_take_events();
            if (steps == ENDLESS)
                test_fail("the core never runs out of work");
        }
        step_settle(driver.space);
    }
    if (driver_time_to_wake() <= 0 || step_once(driver.space))
        test_fail("the core's deadlines disagree with its work");
}

void machine_pass(nanos time)
{
    driver.kernel.of[KERNEL_MONOTONIC] += time;
    machine_suspend(time);
}

void machine_suspend(nanos time)
{
    driver.kernel.of[KERNEL_BOOTTIME] += time;
    driver.kernel.of[KERNEL_REALTIME] += time;
}

void machine_reboot(nanos downtime)
{
    driver.boots++;
    driver.kernel = (struct readings){{0, 0, driver.kernel.of[KERNEL_REALTIME] + downtime}};
}

void driver_read_clocks(void)
{
    core_advance(driver.core, &driver.kernel);
}

nanos driver_time_to_wake(void)
{
    nanos wait = NEVER;
    for (enum kernel_clock clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        const nanos deadline = core_deadline(driver.core, clock);
        if (deadline != NEVER)
            wait = nanos_min(wait, deadline - driver.kernel.of[clock]);
    }
    return wait;
}

void driver_save(void)
{
    disk_commit(&disk, driver.core);
}

void driver_restart(void)
{
    /* The store reserves ids and serials on disk before they are used. */
    disk.used = driver.core->used;
    core_free(driver.core);
    start_core();
}

void driver_restart_empty(void)
{
    disk_free(&disk);
    disk = (struct disk){0};
    driver_restart();
}

void driver_reconnect(int connection)
{
    owner_close(driver.owners[connection]);
    connect_as(connection);
}
