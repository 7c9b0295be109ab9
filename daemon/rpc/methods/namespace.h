/* A call of namespace.export or namespace.import. */
#pragma once

#include "daemon/rpc/methods/listing.h"
#include "daemon/transfer/export.h"
#include "daemon/transfer/importer.h"

struct transferring {
    struct listing listing; /* first, so that it takes turns with the listings: all take memory */
    struct export export;
    struct text records;
    bool is_dry_run;
    struct importer *importer;
};
