/* Puts exported records into a namespace, a step at a time.
 *
 * All are checked before any is put back, so a faulty one changes nothing. Only a lack of room, or
 * a store that fails meanwhile, can stop it half way. */
#pragma once

#include "daemon/calendar/zones.h"
#include "daemon/core/state/owner.h"

struct importer;

enum importer_status {
    IMPORTER_CONTINUES,
    IMPORTER_ENDED,
    IMPORTER_REFUSED,
};

/* `records` is a JSON array, which must outlast the import. NULL if out of memory. */
struct importer *importer_new(struct owner *owner, struct zones *zones, struct text records,
                              bool is_dry_run);

/* May leave events in the namespace. A fault has the index of the record that was refused. */
enum importer_status importer_step(struct importer *importer, struct fault *fault);

/* Of records. */
size_t importer_count(const struct importer *importer);

/* It must have ended, or been refused. */
void importer_free(struct importer *importer);
