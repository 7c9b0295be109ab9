/* Of two values for one variable the later counts: the runner's own, `env`, each `env_file`, and
 * last the TIMERD_ variables. */
#include "client/runner/environment.h"

#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/common/describe.h"
#include "client/runner/cgroup.h"
#include "client/runner/env_file.h"

const char *environment_string(struct text value)
{
    struct buffer string = {0};
    add_bare(&string, value);
    if (strlen(string_of(&string)) < string.length) {
        string.length = 0;
        buffer_add(&string, value);
    }
    return string_of(&string);
}

/* "~" is the runner's home, which in a fleet is not that of whoever set the command. */
static const char *path_of(struct text value, const char *home)
{
    const char *path = environment_string(value);
    if (!home || path[0] != '~' || (path[1] && path[1] != '/'))
        return path;
    return string_printf("%s%s", home, path + 1);
}

static const char *find_home(void)
{
    const char *given = getenv("HOME");
    const struct passwd *user = given ? NULL : getpwuid(geteuid());
    return given ? allocated(strdup(given)) : user ? user->pw_dir : NULL;
}

/* Looked for at each run, because a runner outlasts logins. */
static void find_desktop(void)
{
    const char *given = getenv("XDG_RUNTIME_DIR");
    const struct phrase folder =
        given ? phrase_of("%s", given) : phrase_of("/run/user/%u", (unsigned)geteuid());
    const struct phrase bus = phrase_of("%s/bus", folder.text);
    struct stat status;
    if (stat(bus.text, &status) != 0 || !S_ISSOCK(status.st_mode) || status.st_uid != geteuid())
        return;
    setenv("XDG_RUNTIME_DIR", folder.text, 1);
    setenv("DBUS_SESSION_BUS_ADDRESS", phrase_of("unix:path=%s", bus.text).text, 0);
}

static void set_from(const char *name, struct text object, const char *key)
{
    if (field_exists(object, key))
        setenv(name, environment_string(scan_find(object, key)), 1);
    else
        unsetenv(name);
}

static void describe_report(struct text report)
{
    const struct text run = scan_find(report, "run");
    const struct phrase kind =
        field_exists(report, "kind") ? field_phrase(report, "kind") : phrase_of("failed");
    struct phrase host = field_phrase(run, "host");
    if (!host.text[0])
        gethostname(host.text, sizeof host.text - 1);
    setenv("TIMERD_KIND", kind.text, 1);
    const struct phrase cause = describe_cause(run);
    setenv("TIMERD_FAILURE",
           strcmp(kind.text, "failed") == 0 && cause.text[0] ? cause.text : kind.text, 1);
    set_from("TIMERD_FAILURES", report, "failures");
    setenv("TIMERD_HOST", host.text, 1);
}

static void describe_event(const struct child_plan *plan)
{
    static const char *const variables[][2] = {
        {"TIMERD_NAME", "name"},   {"TIMERD_ID", "id"},   {"TIMERD_SEQ", "seq"},
        {"TIMERD_COUNT", "count"}, {"TIMERD_DUE", "due"}, {"TIMERD_ATTEMPT", "attempt"},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        set_from(variables[i][0], plan->event, variables[i][1]);
    setenv("TIMERD_PAYLOAD", environment_string(plan->payload), 1);
    if (plan->alert.bytes)
        describe_report(plan->event);
}

bool environment_prepare(const struct child_plan *plan)
{
    const struct text *values = plan->command.values;
    const char *home = find_home();
    const char *folder = path_of(values[COMMAND_KEY_CWD], home);
    /* A failure must be reported even if its cause is that the folder has gone. */
    if (values[COMMAND_KEY_CWD].bytes && (chdir(folder) != 0 || setenv("PWD", folder, 1) != 0) &&
        !plan->alert.bytes)
        return FAIL(false, "cannot enter the folder '%s': %s", folder, strerror(errno));
    if (!plan->argv)
        find_desktop();

    FOR_EACH_MEMBER (key, value, values[COMMAND_KEY_ENV])
        setenv(environment_string(key), environment_string(value), 1);
    FOR_EACH_ITEM (file, values[COMMAND_KEY_ENV_FILE])
        if (!env_file_load(path_of(file, home)))
            return false;
    describe_event(plan);
    unsetenv(CGROUP_VARIABLE);
    return true;
}
