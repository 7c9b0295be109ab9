/* The systemd units, as systemd-analyze judges them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/support.h"

static const struct scope {
    const char *name;
    const char *const *units;
} scopes[] = {
    {"system",
     ARGS("timerd.socket", "timerd.service", "timerd-runner@.service", "timerd-enabler.socket",
          "timerd-enabler@.service", "timerd-schedules.service")},
    {"user", ARGS("timerd.socket", "timerd.service", "timerd-runner.service")},
};

/* A folder with a scope's units, whose programs are the built ones, each ending in `extra`. */
static const char *stage(const struct scope *scope, const char *extra)
{
    require_program("systemd-analyze");
    const char *folder = test_folder();
    ck_assert_int_eq(symlink(timerd_path, test_format("%s/timerd", folder)), 0);
    ck_assert_int_eq(symlink(timerctl_path, test_format("%s/timerctl", folder)), 0);
    ck_assert_int_eq(symlink(test_format("%s/client/enabler/timerd-enabler", build_root),
                             test_format("%s/timerd-enabler", folder)),
                     0);

    for (const char *const *unit = scope->units; *unit; unit++) {
        const char *text = read_file(test_format("%s/systemd/%s/%s%s", source_root, scope->name,
                                                 *unit, strstr(*unit, ".service") ? ".in" : ""),
                                     NULL);
        const char *mark = strstr(text, "=\"@");
        if (mark)
            text = test_format("%.*s=\"%s%s", (int)(mark - text), text, folder, strchr(mark, '/'));
        write_file(test_format("%s/%s", folder, *unit), test_format("%s%s", text, extra));
    }
    return folder;
}

static struct process *verify(const struct scope *scope, const char *unit, const char *extra)
{
    const char *folder = stage(scope, extra);
    /* Without --recursive-errors, a bad key is only a warning. */
    return process_run(
        ARGS("systemd-analyze", "verify", test_format("--%s", scope->name), "--man=no",
             "--recursive-errors=no", test_format("%s/%s", folder, unit)),
        &(struct process_options){.env = ARGS(test_format("XDG_RUNTIME_DIR=%s", test_folder()))});
}

TEST_EACH(every_unit_verifies, 2)
{
    for (const char *const *unit = scopes[_i].units; *unit; unit++) {
        const struct process *analysis = verify(&scopes[_i], *unit, "");
        ck_assert_msg(analysis->status == 0, "%s: %s", *unit, analysis->err);
    }
}

TEST_EACH(a_mistyped_key_would_not_verify, 2)
{
    const struct process *analysis =
        verify(&scopes[_i], "timerd.service", "[Service]\nPrivateNetwrok=yes\n");
    ck_assert_int_ne(analysis->status, 0);
    ck_assert_ptr_nonnull(strstr(analysis->err, "PrivateNetwrok"));
}

TEST(the_system_daemon_has_an_exposure_of_at_most_one)
{
    const char *unit = test_format("%s/timerd.service", stage(&scopes[0], ""));
    const struct process *analysis =
        process_run(ARGS("systemd-analyze", "security", "--offline=true", unit), NULL);
    static const char label[] = "Overall exposure level for timerd.service: ";
    const char *verdict = strstr(analysis->out, label);
    ck_assert_msg(verdict, "no score: %s", analysis->err);

    char *end = NULL;
    const double exposure = strtod(verdict + strlen(label), &end);
    ck_assert_msg(end > verdict + strlen(label) && exposure <= 1.0, "%s", verdict);
}
