/* An export, imported into an empty daemon. The model hardly changes, and the run goes on: so every
 * later firing must be what it would have been. */
#include <inttypes.h>

#include "tests/model/backup.h"
#include "tests/model/moves.h"

/* Ids break ties, so the new ones must be in the order of the old. But followers come
 * before their heads. */
static void check_new_ids(const struct timer_facts *timers)
{
    for (int a = 0; a < NAMES; a++)
        for (int b = 0; b < NAMES; b++)
            if (naive.timers[a].params.follows == NONE && naive.timers[b].params.follows == NONE &&
                timers[b].id && timers[a].id > timers[b].id &&
                naive.timers[a].id < naive.timers[b].id)
                disagree("an import changed the order of two ids");
}

void move_transfer(void)
{
    finish_slices();
    move_rest();
    /* An empty daemon has saved no time, by which to tell that the wall clock is behind. */
    if (!naive.wall_is_set)
        return;
    struct buffer records = {0};
    export_all(&records);

    const nanos downtime = pick_time(30);
    const bool reboots = one_in(2);
    if (reboots)
        boot_after(downtime);
    else
        machine_pass(downtime);
    note_step("transfer in boot %d after %" PRId64, driver.boots, downtime);
    driver_restart_empty();
    import_all(buffer_text(&records));
    buffer_free(&records);

    struct facts facts;
    observe_choices(&naive);
    observe(&facts);
    check_new_ids(facts.timers);
    naive_transfer(&naive, observe_machine(), reboots, facts.timers);
    compare(OK, OK);
    move_save();
}
