/* timerctl apply: makes the daemon match schedule files. */
#include <sys/stat.h>

#include "client/cli/schedule/file/prune.h"
#include "client/cli/schedule/file/report.h"
#include "client/cli/schedule/file/unattended.h"

#define SYSTEM_FOLDER "/etc/timerd/schedules.d"

static enum status carry_out(struct deployment *deployment)
{
    enum status status = deployment_send(deployment, PHASE_PAUSE, PHASE_RESUME);
    if (status == STATUS_DONE)
        status = deployment_send(deployment, PHASE_REMOVE, PHASE_REMOVE);
    else
        deployment_skip_removals(deployment);
    report_print(deployment);
    if (status != STATUS_DONE)
        return FAIL(status,
                    "this is applied only in part; once the cause is mended, apply it again");
    deployment_warn(deployment);
    deployment_ensure_runners(deployment);
    return STATUS_DONE;
}

static enum status rehearse(const struct deployment *deployment, bool is_check)
{
    report_print(deployment);
    deployment_warn(deployment);
    if (is_check)
        return deployment_has_changes(deployment) ? STATUS_REFUSED : STATUS_DONE;
    complain("this was a dry run, so nothing was changed");
    return STATUS_DONE;
}

static enum status perform_apply(const struct invocation *invocation, struct link *link)
{
    const bool is_check = flag_value(invocation, "check");
    const bool is_dry = is_check || flag_value(invocation, "dry-run");
    static struct deployment deployment;
    deployment = (struct deployment){link, .prunes = flag_value(invocation, "prune")};
    output_without_reader(WITHOUT_READER_GO_ON);
    if (flag_value(invocation, "watch")) {
        struct stat folder;
        if (is_dry || invocation->argument_count > 1 ||
            stat(invocation->arguments[0], &folder) != 0 || !S_ISDIR(folder.st_mode))
            return MISUSED(invocation, "--watch takes one folder that exists, and is no dry run");
        unattended_apply(invocation->arguments[0], deployment.prunes, link);
    }

    for (const char **path = invocation->arguments; *path; path++) {
        AUTO_STRING *absolute = sources_absolute(*path);
        deployment.sources.is_guarded = strcmp(absolute, SYSTEM_FOLDER) == 0;
        sources_add(&deployment.sources, *path, link);
    }
    if (deployment.prunes)
        prune_check_files(&deployment.sources);
    const enum status status =
        sources_faults(&deployment.sources) ? STATUS_REFUSED : deployment_plan(&deployment);
    const size_t faults = sources_faults(&deployment.sources);
    if (status == STATUS_DONE && faults == 0)
        return is_dry ? rehearse(&deployment, is_check) : carry_out(&deployment);
    if (faults > SCHEDULE_FILE_MOST_FAULTS)
        return FAIL(STATUS_REFUSED, "there are %zu faults, so nothing was changed", faults);
    return FAIL(faults > 0 ? STATUS_REFUSED : status, "nothing was changed");
}

const struct command apply_command = {
    .name = "apply",
    .heading = "Write and keep schedules:",
    .usage = "FILE|DIR|-... [--prune] [--dry-run | --check | --watch]",
    .summary = "Make the daemon match schedule files",
    .details = WORDS(
        "A file is YAML. Under 'timers:', each name has the flags of 'timerctl set' as keys, and",
        "'command' for the words after '--'. It may also have 'group', 'user', 'defaults' and",
        "'queues'. A folder means its *.yaml and *.yml. All of it is checked first. A changed",
        "timer keeps its countdown and its runs."),
    .examples = WORDS("timerctl apply shop.yaml --dry-run", "timerctl apply schedules --prune"),
    .flags = FLAGS(FLAG("prune", NULL, "also remove the timers that these files no longer have"),
                   FLAG("dry-run", NULL, "print the same report, but change nothing"),
                   FLAG("check", NULL, "the same, and exit 1 if anything would change"),
                   FLAG("watch", NULL, "stay, and apply the folder whenever it changes")),
    ARGUMENTS(1, ANY_NUMBER, VALUE_FILE),
    .perform = perform_apply,
};
