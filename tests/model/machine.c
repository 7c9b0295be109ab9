#include <inttypes.h>

#include "daemon/core/requests/sweep.h"
#include "tests/model/moves.h"

enum {
    ENDLESS = 1000000
};

static struct naive saved;
static int boots_when_saved;
static bool is_closing[CONNECTIONS];
static nanos wall_error; /* while the wall clock is in 1970 */

nanos plausible_wall(void)
{
    return driver.kernel.of[KERNEL_REALTIME] - wall_error;
}

void machine_start(void)
{
    wall_error = 0;
    memset(is_closing, 0, sizeof is_closing);
    move_save();
}

static bool any_work(struct naive *model, int unused, int choice)
{
    (void)unused;
    return naive_work(model, choice);
}

/* False once the core has come to rest. */
static bool work(void)
{
    step_settle(driver.space);
    const bool is_woken = core_take_due_space(driver.core);
    const bool worked = step_once(driver.space);
    if (worked != is_woken)
        disagree(worked ? "the core has work that no deadline shows"
                        : "the core wakes for nothing");
    step_settle(driver.space);
    follow(any_work, 0, WORK_CHOICES);
    if (worked)
        return true;
    if (!naive_come_to_rest(&naive))
        disagree("the core rests with work left");
    memset(is_closing, 0, sizeof is_closing);
    return false;
}

void move_work(void)
{
    note_step("work");
    work();
}

void move_rest(void)
{
    note_step("work until at rest");
    for (int steps = 0; work(); steps++)
        if (steps == ENDLESS)
            disagree("the core never rests");
}

/* The model redates at once, and the core in the background. */
static void compare_once_redated(void)
{
    while (sweep_step(&driver.space->redating))
        driver_take_events();
    compare(OK, OK);
}

static void read_clocks(void)
{
    driver_read_clocks();
    naive_read_clocks(&naive, observe_machine());
    compare_once_redated();
}

void move_time(void)
{
    const nanos time = one_in(60) ? HOUR : pick_time(9);
    const bool is_suspend = one_in(5);
    note_step("%s %" PRId64, is_suspend ? "suspend" : "stall", time);
    if (is_suspend)
        machine_suspend(time);
    else
        machine_pass(time);
    if (!is_suspend && one_in(8)) {
        note_step("which the daemon notices");
        core_note_stall(driver.core, time);
        naive_stall(&naive, time);
    }
    read_clocks();
}

/* Nothing may come due while the daemon would be asleep. */
void move_sleep(void)
{
    move_rest();
    const nanos sleep = nanos_min(driver_time_to_wake(), 5 * MINUTE);
    note_step("sleep %" PRId64, sleep);
    machine_pass(sleep - 1);
    read_clocks();
    if (work())
        disagree("the core has work before its deadline");
    machine_pass(1);
    read_clocks();
}

static void step_wall(void)
{
    static const nanos steps[] = {0,        0,         MINUTE,    -MINUTE,           -20 * MINUTE,
                                  2 * HOUR, -3 * HOUR, -4 * HOUR, -3 * HOUR - SECOND};
    const nanos wall = plausible_wall() + steps[pick(COUNT_OF(steps))];
    wall_error = one_in(5) ? DAY - wall : 0;
    driver.kernel.of[KERNEL_REALTIME] = wall + wall_error;
    note_step("wall %" PRId64, wall + wall_error);
}

void move_wall(void)
{
    step_wall();
    read_clocks();
}

void move_save(void)
{
    note_step("save");
    driver_save();
    naive_save(&naive);
    saved = naive;
    boots_when_saved = driver.boots;
}

/* No machine runs a program at uptime 0, which the core's records take for "never". */
void boot_after(nanos downtime)
{
    const nanos uptime = 7 + 100 * driver.boots;
    machine_reboot(downtime - uptime);
    machine_pass(uptime);
}

void move_restart(void)
{
    /* What was saved in the middle of a sweep or a tick is what a crash there leaves. */
    const bool is_crash = one_in(2);
    if (is_crash && one_in(2))
        move_save();
    finish_slices();
    if (!is_crash)
        move_save();
    const nanos downtime = pick_time(30);
    if (one_in(2))
        boot_after(downtime);
    else
        machine_pass(downtime);
    if (one_in(4))
        step_wall();
    note_step("restart in boot %d after %" PRId64, driver.boots, downtime);

    driver_restart();
    naive = saved;
    observe_choices(&naive);
    naive_restart(&naive, observe_machine(), driver.boots != boots_when_saved);
    memset(is_closing, 0, sizeof is_closing);
    compare_once_redated();
    /* As the store does, so that the disk speaks of this boot. */
    move_save();
}

void move_close(void)
{
    const int connection = pick(CONNECTIONS);
    if (is_closing[connection])
        move_rest();
    note_step("close %d", connection);
    is_closing[connection] = true;
    driver_reconnect(connection);
    naive_close(&naive, connection);
    compare(OK, OK);
}
