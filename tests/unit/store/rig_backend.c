/* The back end that the rig opens. Another back end's tests link a file of their own instead. */
#include "daemon/store/sqlite/sqlite.h"
#include "tests/unit/store/rig.h"

void rig_choose_backend(struct store_options *options)
{
    options->backend = &sqlite_backend;
    options->folder = rig.folder;
}
