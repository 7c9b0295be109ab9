#include "tests/model/backup.h"

#include "daemon/transfer/export.h"
#include "daemon/transfer/importer.h"

void export_all(struct buffer *records)
{
    struct export export;
    struct buffer cursor = {0};
    struct fault fault;
    if (!export_begin(&export, driver.space, (struct text){0}, (struct text){0}, &fault))
        test_fail("the export was refused: %s", fault.message);
    buffer_add_byte(records, '[');
    while (export_step(&export, records))
        continue;
    buffer_add_byte(records, ']');
    export_end(&export, &cursor);
    if (!text_equal(buffer_text(&cursor), TEXT("null")))
        test_fail("the export takes more than one page");
    buffer_free(&cursor);
}

void import_all(struct text records)
{
    driver.owners[0]->wake_refusal = NULL;
    struct importer *importer = importer_new(driver.owners[0], driver.zones, records, false);
    struct fault fault;
    enum importer_status status = IMPORTER_CONTINUES;
    for (; status == IMPORTER_CONTINUES; step_clear_events(driver.space))
        status = importer_step(importer, &fault);
    importer_free(importer);
    if (status != IMPORTER_ENDED)
        test_fail("the import was refused: %s", fault.message);
}
