/* timerctl validate: checks schedule files where no daemon runs.
 *
 * Most rules are the daemon's, and a second copy of them would drift. So this starts a timerd of
 * its own for a moment, in a private folder and on fake time, and plans against that. It has no
 * runner, and gets only dry runs. */
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/cli/schedule/file/deployment.h"

#define START_INTERVAL_MS 2

struct scratch {
    struct phrase folder;
    struct phrase socket;
    pid_t pid;
};

/* The daemon of this very build is beside timerctl once installed, and further off before. */
static void become_daemon(const struct scratch *scratch)
{
    const struct phrase state = phrase_of("%s/state", scratch->folder.text);
    const struct phrase now = phrase_of("%lld", (long long)(moment_now() / SECOND));
    const char *const *argv = WORDS("timerd", "--socket", scratch->socket.text, "--state-dir",
                                    state.text, "--fake-time", now.text, "--log-level", "error");
    char *folder = realpath("/proc/self/exe", NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    unsetenv("NOTIFY_SOCKET");
    unsetenv("TZ");
    for (const char *const *place = WORDS("timerd", "../../daemon/timerd"); folder && *place;
         place++)
        execv(phrase_of("%.*s/%s", (int)(strrchr(folder, '/') - folder), folder, *place).text,
              (char *const *)argv);
    execvp(argv[0], (char *const *)argv);
    complain("cannot start timerd, which has the rules to check by: %s", strerror(errno));
    _exit(STATUS_REFUSED);
}

static bool start(struct scratch *scratch)
{
    const char *parent = getenv("TMPDIR");
    scratch->folder = phrase_of("%s/timerctl-XXXXXX", parent && parent[0] ? parent : "/tmp");
    if (!mkdtemp(scratch->folder.text))
        return FAIL(false, "cannot make the folder %s: %s", scratch->folder.text, strerror(errno));
    scratch->socket = phrase_of("%s/s", scratch->folder.text);
    signal(SIGCHLD, SIG_DFL);
    scratch->pid = fork();
    if (scratch->pid == 0)
        become_daemon(scratch);
    while (scratch->pid > 0 && waitpid(scratch->pid, NULL, WNOHANG) == 0) {
        struct timerd *probe = timerd_connect(scratch->socket.text);
        const bool is_up = probe != NULL;
        timerd_close(probe);
        if (is_up)
            return true;
        poll(NULL, 0, START_INTERVAL_MS);
    }
    scratch->pid = 0;
    return FAIL(false, "nothing was checked, as timerd did not start");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void stop(const struct scratch *scratch)
{
    if (scratch->pid > 0 && kill(scratch->pid, SIGKILL) == 0)
        waitpid(scratch->pid, NULL, 0);
    if (scratch->socket.text[0])
        nftw(scratch->folder.text, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* A clock of the user's own is made elsewhere, so one is made here to stand for it. */
static void make_clocks(const struct schedule_file *file, struct link *link)
{
    for (size_t i = 0; file->faults == 0 && i < file->count; i++) {
        const char *clock = settings_read(&file->timers[i].settings, "clock");
        if (!clock || clock_is_kernel(clock))
            continue;
        complain("warning: apply will need a clock called '%s'", clock);
        link_try(
            link, "clock.create",
            OBJECT(STRING("name", clock), BOOLEAN("manual", true), STRING("lifetime", "durable")),
            NULL);
    }
    complain_at(NULL);
}

static enum status check_files(const char *const *paths, struct link *link)
{
    static struct deployment deployment = {.is_offline = true};
    deployment.link = link;
    struct sources *sources = &deployment.sources;
    size_t timers = 0;
    for (; *paths; paths++)
        sources_add(sources, *paths, NULL);
    for (size_t i = 0; i < sources->count; i++) {
        make_clocks(sources->files[i], link);
        timers += sources->files[i]->count;
    }
    if (deployment_plan(&deployment) != STATUS_DONE || sources_faults(sources) > 0)
        return STATUS_REFUSED;
    link_say(link, "No faults in %s, with %s", format_count((int64_t)sources->count, "file").text,
             format_count((int64_t)timers, "timer").text);
    return STATUS_DONE;
}

static enum status perform_validate(const struct invocation *invocation, struct link *link)
{
    struct scratch scratch = {0};
    struct link own = {0};
    enum status status = STATUS_REFUSED;
    output_without_reader(WITHOUT_READER_GO_ON);
    if (start(&scratch) &&
        link_start(&own, (struct link_choice){scratch.socket.text, .json = link->json}) ==
            STATUS_DONE)
        status = check_files(invocation->arguments, &own);
    link_end(&own);
    stop(&scratch);
    return status;
}

const struct command validate_command = {
    .name = "validate",
    .usage = "FILE|DIR|-...",
    .summary = "Check schedule files, with no daemon running",
    .details = WORDS("It checks them as apply would on a machine with no timers, and exits 1 if "
                     "there is a fault.",
                     "The users and programs that they name need not exist here."),
    .examples = WORDS("timerctl validate schedules"),
    ARGUMENTS(1, ANY_NUMBER, VALUE_FILE),
    .perform = perform_validate,
};
