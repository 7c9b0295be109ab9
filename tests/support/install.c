#include "tests/support/install.h"

#include <stdlib.h>

#include "tests/support/files.h"
#include "tests/support/process.h"

const char *build_setting(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        test_fail("$%s is not set: run this through `meson test`", name);
    return value;
}

const char *install_copy(void)
{
    const char *root = test_folder();
    const struct process *meson = process_run(ARGS(build_setting("MESON"), "install", "-C",
                                                   build_root, "--no-rebuild", "--destdir", root),
                                              NULL);
    if (meson->status != 0)
        test_fail("meson install failed:\n%s\n%s", meson->err, meson->out);
    return root;
}
