/* What `meson install` puts in place. */
#include <string.h>
#include <unistd.h>

#include "tests/support/support.h"

static const char *succeed(const char *const *argv, const char *const *env)
{
    const struct process *process =
        process_run(argv, &(struct process_options){.env = env, .folder = "/"});
    if (process->status != 0)
        test_fail("%s exited with %d:\n%s\n%s", argv[0], process->status, process->err,
                  process->out);
    return process->out;
}

TEST(a_copy_under_destdir_does_the_main_job)
{
    const char *root = install_copy();
    const char *timerd = test_format("%s%s/timerd", root, build_setting("BINDIR"));
    const char *timerctl = test_format("%s%s/timerctl", root, build_setting("BINDIR"));

    struct daemon *daemon = daemon_new();
    const char *const *env =
        ARGS(test_format("TIMERD_SOCKET=%s", daemon->socket), "LD_LIBRARY_PATH");
    const struct process_options options = {.env = env, .folder = "/"};
    for (int run = 0; run < 2; run++) {
        daemon->process = process_start(
            ARGS(timerd, "--socket", daemon->socket, "--state-dir", daemon->state_dir), &options);
        WAIT_UNTIL(process_run(ARGS(timerctl, "status"), &options)->status == 0);

        succeed(ARGS(timerctl, "set", "tea", "20ms", "--wait"), env);
        const char *reply =
            succeed(ARGS(timerctl, "set", "trial", "14d", "--if-exists", "keep", "--json"), env);
        expect_json(json_parse((struct text){reply, strlen(reply)}), "{'outcome':'%s'}",
                    run == 0 ? "created" : "kept");
        daemon_stop(daemon);
    }
}

static bool installs(json_t *plan, const char *path)
{
    const char *source;
    json_t *destination;
    json_object_foreach (plan, source, destination) {
        if (strcmp(json_string_value(destination), path) == 0)
            return true;
    }
    return false;
}

TEST(everything_follows_the_prefix)
{
    const char *build = test_folder();
    const char *prefix = "/opt/100% timers";
    succeed(ARGS(build_setting("MESON"), "setup", build, source_root, "--prefix", prefix,
                 "--libdir=lib", "-Dtests=false"),
            NULL);

    struct text listing = {0};
    listing.bytes =
        read_file(test_format("%s/meson-info/intro-installed.json", build), &listing.length);
    json_t *plan = json_parse(listing);
    const char *source;
    json_t *destination;
    json_object_foreach (plan, source, destination) {
        const char *path = json_string_value(destination);
        ck_assert_msg(strncmp(path, prefix, strlen(prefix)) == 0, "%s goes to %s", source, path);
    }

    const char *const *expected =
        ARGS("bin/timerd", "bin/timerctl", "include/timerd.h", "lib/pkgconfig/timerd.pc",
             "lib/systemd/system/timerd.socket", "lib/systemd/system/timerd.service",
             "lib/systemd/system/timerd-runner@.service", "share/systemd/user/timerd.socket",
             "share/systemd/user/timerd.service", "share/systemd/user/timerd-runner.service");
    for (; *expected; expected++)
        ck_assert_msg(installs(plan, test_format("%s/%s", prefix, *expected)), "no %s", *expected);

    const char *unit = read_file(test_format("%s/systemd/system/timerd.service", build), NULL);
    ck_assert_ptr_nonnull(strstr(unit, "ExecStart=\"/opt/100%% timers/bin/timerd\"\n"));
}
