/* An export, imported into an empty daemon. The model hardly changes, and the run goes on: so every
 * later firing must be what it would have been. */
#include <inttypes.h>

#include "daemon/transfer/export.h"
#include "daemon/transfer/importer.h"
#include "tests/model/moves.h"

static void export_all(struct buffer *records)
{
    struct export export;
    struct buffer cursor = {0};
    struct fault fault;
    if (!export_begin(&export, driver.space, (struct text){0}, (struct text){0}, &fault))
        disagree(test_format("the export was refused: %s", fault.message));
    buffer_add_byte(records, '[');
    while (export_step(&export, records))
        continue;
    buffer_add_byte(records, ']');
    export_end(&export, &cursor);
    if (!text_equal(buffer_text(&cursor), TEXT("null")))
        disagree("the export takes more than one page");
    buffer_free(&cursor);
}

static void import_all(struct text records)
{
    driver.owners[IMPORTER]->wake_refusal = NULL;
    struct importer *importer = importer_new(driver.owners[IMPORTER], driver.zones, records, false);
    struct fault fault;
    enum importer_status status = IMPORTER_CONTINUES;
    for (; status == IMPORTER_CONTINUES; step_clear_events(driver.space))
        status = importer_step(importer, &fault);
    importer_free(importer);
    if (status != IMPORTER_ENDED)
        disagree(test_format("the import was refused: %s", fault.message));
}

/* Ids break ties, so the new ones must be in the order of the old. */
static void check_new_ids(const struct timer_facts *timers)
{
    for (int a = 0; a < NAMES; a++)
        for (int b = 0; b < NAMES; b++)
            if (timers[b].id && timers[a].id > timers[b].id &&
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
        machine_reboot(downtime);
    else
        machine_pass(downtime);
    note_step("transfer in boot %d after %" PRId64, driver.boots, downtime);
    driver_restart_empty();
    import_all(buffer_text(&records));
    buffer_free(&records);

    struct facts facts;
    observe(&facts);
    check_new_ids(facts.timers);
    naive_transfer(&naive, observe_machine(), reboots, facts.timers);
    compare(OK, OK);
    move_save();
}
