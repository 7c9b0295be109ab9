#include "client/cli/schedule/file/unattended.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/cli/schedule/digest.h"
#include "client/cli/schedule/file/folder_watch.h"
#include "client/cli/schedule/file/report.h"
#include "client/cli/schedule/notice.h"

#define FIRST_RETRY (2 * SECOND)
#define LONGEST_RETRY (10 * MINUTE)

enum {
    MOST_MESSAGES = 20
};

/* A pass's exit status. */
enum outcome {
    PASS_CLEAN,
    PASS_TROUBLED,
    PASS_OVERTAKEN, /* the folder changed meanwhile */
};

static void add_message(json_t *messages, const char *place, const char *lead, const char *cause)
{
    AUTO_STRING *message = string_printf("%.200s: %s%.1000s", place, lead, cause);
    text_make_printable(message);
    json_array_append_new(messages, allocated(json_string(message)));
}

static json_t *list_faults(const struct sources *sources)
{
    json_t *messages = allocated(json_array());
    size_t count = 0;
    for (size_t i = 0; i < sources->count; i++) {
        const struct schedule_file *file = sources->files[i];
        if (file->faults > 0 && count++ < MOST_MESSAGES)
            add_message(messages, last_part_of(file->name), "not applied: ", file->first_fault);
    }
    if (count > MOST_MESSAGES)
        add_message(messages, phrase_of("%zu more files", count - MOST_MESSAGES).text,
                    "not applied", "");
    return messages;
}

static enum outcome pass(const char *folder, bool prunes, int watch, struct link *link)
{
    struct deployment deployment = {link, prunes, .sources.is_guarded = true};
    sources_add(&deployment.sources, folder, link);
    enum status status = deployment_plan(&deployment);
    const bool is_planned = status == STATUS_DONE;
    if (is_planned)
        status = deployment_send(&deployment, PHASE_PAUSE, PHASE_RESUME);
    /* A file may have been away only for the moment in which the folder was read. */
    const bool is_overtaken = folder_watch_wait(watch, 0);
    if (status == STATUS_DONE && !is_overtaken)
        status = deployment_send(&deployment, PHASE_REMOVE, PHASE_REMOVE);
    else
        deployment_skip_removals(&deployment);

    json_auto_t *messages = list_faults(&deployment.sources);
    if (status != STATUS_DONE && json_array_size(messages) == 0)
        add_message(messages, folder, "applied only in part: ", complaint_latest());
    if (watch < 0 && json_array_size(messages) == 0)
        add_message(messages, folder, "cannot be watched; see the limits in fs.inotify", "");
    if (is_planned && deployment_has_changes(&deployment)) {
        report_print(&deployment);
        deployment_warn(&deployment);
        deployment_ensure_runners(&deployment);
    }
    deployment_leave(&deployment);

    const struct phrase name =
        phrase_of("unapplied-%06x", (unsigned)(digest_add(DIGEST_START, text_of(folder)) >> 8));
    const bool is_clean = json_array_size(messages) == 0;
    if (status != STATUS_NO_DAEMON)
        status = is_clean ? notice_clear(link, name.text)
                          : notice_leave(link, name.text, "schedule_file", messages, NULL);
    return is_overtaken                        ? PASS_OVERTAKEN
           : is_clean && status == STATUS_DONE ? PASS_CLEAN
                                               : PASS_TROUBLED;
}

/* In a process of its own, a pass looks up users and zones anew, and gives its memory back. */
static enum outcome pass_apart(const char *folder, bool prunes, int watch, struct link *link)
{
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        const enum outcome outcome = pass(folder, prunes, watch, link);
        link_end(link);
        output_flush();
        _exit((int)outcome);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
                   WEXITSTATUS(status) <= PASS_OVERTAKEN
               ? (enum outcome)WEXITSTATUS(status)
               : PASS_TROUBLED;
}

void unattended_apply(const char *folder, bool prunes, struct link *link)
{
    folder = sources_absolute(folder);
    signal(SIGCHLD, SIG_DFL);
    for (nanos retry = FIRST_RETRY;;) {
        const int watch = folder_watch_open(folder);
        const enum outcome outcome = pass_apart(folder, prunes, watch, link);
        const bool has_changed = outcome == PASS_OVERTAKEN ||
                                 folder_watch_wait(watch, outcome == PASS_CLEAN ? NEVER : retry);
        if (has_changed)
            folder_watch_settle(watch);
        retry = has_changed ? FIRST_RETRY : nanos_min(2 * retry, LONGEST_RETRY);
        if (watch >= 0)
            close(watch);
    }
}
