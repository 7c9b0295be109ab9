/* timerctl adopt: moves the caller's jobs from cron to timerd.
 *
 * Cron and timerd cannot change together, so the order keeps the rule that no job is ever live in
 * both, and that none is live in neither unless `check` fails:
 *
 *   1. A notice is left, which fails `check` and lists the timers.
 *   2. The timers are set, paused.
 *   3. Their lines are commented out, in one installation of the crontab.
 *   4. The timers are resumed, the schedule file takes its place, and the notice goes.
 *
 * A run that finds a notice takes the lines that it lists as still to be moved, commented out or
 * not, and does every step again. A step that fails is undone in the opposite order. */
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/command.h"
#include "client/cli/info.h"
#include "client/cli/queues.h"
#include "client/cli/schedule/cron/adopted_file.h"
#include "client/cli/schedule/cron/own_crontab.h"
#include "client/cli/schedule/digest.h"
#include "client/cli/schedule/file/report.h"
#include "client/cli/schedule/notice.h"
#include "client/runner/ensure.h"
#include "proto/command_payload.h"

#define NOTICE "adopting"
#define UNFINISHED                                                                                 \
    "moving the crontab has not finished, so its jobs may not run; run: timerctl adopt"

/* Cron reads its crontabs, and starts its jobs, just after each minute has begun. */
#define FIRST_SAFE_MOMENT (5 * SECOND)
#define LAST_SAFE_MOMENT (50 * SECOND)

struct adoption {
    struct link *link;
    struct buffer folder;
    struct buffer path;
    struct buffer found; /* the crontab */
    struct buffer live;  /* the same, with the lines of an unfinished run restored */
    json_t *unfinished;  /* the notice's timers, as `names` has them; NULL if there is none */
    json_t *half_moved;  /* a key for each of those whose line is commented out */
    json_t *names;       /* for each key in the schedule file, its timer's name */
    struct conversion conversion;
    struct buffer file;
    struct deployment deployment;
    bool has_twin;
};

static void find_paths(struct adoption *adoption)
{
    const char *home = getenv("HOME");
    const struct passwd *user = getpwuid(geteuid());
    buffer_printf(&adoption->folder, "%s/.config/timerd",
                  home && home[0] == '/' ? home
                  : user                 ? user->pw_dir
                                         : "");
    buffer_printf(&adoption->path, "%s/crontab.yaml", string_of(&adoption->folder));
}

/* The lock lasts until the exit. The crontab program inherits it, so after a kill the next run
 * waits for an installation that is still going on. */
static bool make_and_lock_folder(struct adoption *adoption)
{
    const char *folder = string_of(&adoption->folder);
    char *parent = allocated(strndup(folder, (size_t)(strrchr(folder, '/') - folder)));
    mkdir(parent, 0700);
    free(parent);
    const int fd = mkdir(folder, 0700) == 0 || errno == EEXIST ? open(folder, O_RDONLY) : -1;
    if (fd < 0)
        return FAIL(false, "cannot use the folder %s: %s", folder, strerror(errno));
    /* Some file systems have no locks on folders. */
    flock(fd, LOCK_EX);
    return true;
}

static enum status read_crontab(struct adoption *adoption)
{
    enum status status = info_fetch(adoption->link);
    if (status == STATUS_DONE && (info_is_fleet() || adoption->link->namespace_key))
        return FAIL(STATUS_REFUSED,
                    "adopt moves your own jobs to this machine's daemon; for others, "
                    "use 'timerctl convert'");
    if (status == STATUS_DONE)
        status = notice_read(adoption->link, NOTICE, &adoption->unfinished);
    if (status != STATUS_DONE)
        return status;
    if (!own_crontab_read(&adoption->found))
        return STATUS_REFUSED;
    own_crontab_unmark(&adoption->live, buffer_text(&adoption->found), adoption->unfinished,
                       adoption->half_moved, adoption->conversion.taken_names);
    return conversion_read(&adoption->conversion, buffer_text(&adoption->live)) ? STATUS_DONE
                                                                                : STATUS_REFUSED;
}

/* A crontab that was converted and applied by hand has timers of the same names. */
static void note_twin(struct text timer, void *context)
{
    struct adoption *adoption = context;
    const struct phrase name = field_phrase(timer, "name");
    const char *slash = strrchr(name.text, '/');
    const char *own =
        json_string_value(json_object_get(adoption->names, slash ? slash + 1 : name.text));
    if (!own || strcmp(own, name.text) == 0)
        return;
    adoption->has_twin = true;
    complain("the timer %s runs a line of the crontab already; cancel it, or remove the line",
             name.text);
}

/* Only the crontab's timers are set, so edits that the user has not applied stay so. */
static enum status choose_timers(struct adoption *adoption)
{
    const char *path = string_of(&adoption->path);
    if (!adopted_file_merge(&adoption->file, path, &adoption->conversion))
        return STATUS_REFUSED;
    struct schedule_file *file = sources_add_text(&adoption->deployment.sources, path,
                                                  buffer_text(&adoption->file), adoption->link);
    if (file->faults > 0)
        return STATUS_REFUSED;
    queue_section_free(&file->queues);
    file->queues = (struct queue_section){0};
    for (struct schedule_file_timer *timer = file->timers; timer < file->timers + file->count;
         timer++) {
        const char *key = timer->name + (file->group ? strlen(file->group) + 1 : 0);
        timer->is_left_out = !json_object_get(adoption->conversion.timers, key);
        timer->says_paused = true;
        settings_add(&timer->settings, timer_flags_find("paused"), "", timer->settings.line);
        if (!timer->is_left_out)
            json_object_set_new(adoption->names, key, allocated(json_string(timer->name)));
    }
    if (file->owner.key ||
        json_object_size(adoption->names) != json_object_size(adoption->conversion.timers))
        return FAIL(STATUS_REFUSED, "cannot add your jobs to %s as it is; move it away", path);
    struct buffer params = {0};
    put_string(&params, "queue", RUN_QUEUE_NAME);
    const enum status status =
        link_list(adoption->link, "timer.list", &params, "timers", note_twin, adoption);
    return adoption->has_twin ? STATUS_REFUSED : status;
}

/* Stops those of the timers that are not `spared`. One that has run is only paused. */
static enum status withdraw(struct link *link, json_t *names, const json_t *spared)
{
    const char *key;
    json_t *name;
    json_object_foreach (names, key, name) {
        struct text timer = {0};
        enum status status = json_object_get(spared, key) || !json_is_string(name)
                                 ? STATUS_DONE
                                 : link_get(link, json_string_value(name), 0, &timer);
        if (timer.bytes) {
            struct buffer params = link_target(json_string_value(name), 0);
            const bool has_run = field_exists(timer, "last_run") || field_exists(timer, "job");
            status = link_ask(link, has_run ? "timer.pause" : "timer.cancel", &params, NULL);
        }
        if (status != STATUS_DONE)
            return status;
    }
    return STATUS_DONE;
}

static enum status plan(struct adoption *adoption)
{
    const enum status status = deployment_plan(&adoption->deployment);
    return sources_faults(&adoption->deployment.sources) > 0 ? STATUS_REFUSED : status;
}

/* The pause is only a stage, and no part of the report. */
static void prepare_to_resume(struct plan *plan)
{
    for (struct step *step = plan->steps; step < plan->steps + plan->count; step++) {
        step->resumes = true;
        json_object_del(step->old_keys, "paused");
        json_object_del(step->new_keys, "paused");
    }
}

static bool has_runner(struct link *link, bool is_own, bool is_dry)
{
    if (!is_own) {
        const bool has = ensure_runner_at_boot(link, is_dry);
        if (!has)
            hint("If you start the daemon and a runner at boot in another way, add --own-runner.");
        return has;
    }
    struct listing queues = {0};
    const bool is_attached = queues_fetch(&queues, link) == STATUS_DONE &&
                             field_integer(listing_find(&queues, RUN_QUEUE_NAME), "workers") > 0;
    listing_free(&queues);
    return is_attached || FAIL(false, "no runner is attached; start 'timerctl runner' first");
}

static void wait_for_safe_moment(void)
{
    const nanos moment = moment_now() % MINUTE;
    if (moment >= FIRST_SAFE_MOMENT && moment < LAST_SAFE_MOMENT)
        return;
    const nanos wait = (MINUTE + FIRST_SAFE_MOMENT - moment) % MINUTE;
    complain("waiting %s, until cron has started this minute's jobs", format_span(wait).text);
    poll(NULL, 0, (int)(wait / MILLISECOND));
}

/* Whether the crontab can be read, and has this text. */
static bool crontab_is(struct text text)
{
    struct buffer now = {0};
    const bool is_same = own_crontab_read(&now) && text_equal(buffer_text(&now), text);
    buffer_free(&now);
    return is_same;
}

/* Cron gets its lines back only if it is certain that no timer runs them. */
static void give_back(struct adoption *adoption, bool may_be_live, bool may_be_marked)
{
    struct link *link = adoption->link;
    const struct text live = buffer_text(&adoption->live);
    const bool is_withdrawn = withdraw(link, adoption->names, NULL) == STATUS_DONE;
    const bool cron_has_jobs = (is_withdrawn || !may_be_live) &&
                               (!may_be_marked || crontab_is(live) || own_crontab_install(live));
    if (!cron_has_jobs)
        complain(UNFINISHED);
    else if (is_withdrawn && notice_clear(link, NOTICE) == STATUS_DONE)
        complain("nothing was moved, and cron keeps the jobs");
    else
        complain("cron keeps the jobs; 'timerctl check' may fail until adopt is run again");
}

static enum status hand_over(struct adoption *adoption)
{
    struct deployment *deployment = &adoption->deployment;
    bool may_be_live = json_object_size(adoption->half_moved) > 0;
    bool may_be_marked = may_be_live;

    json_t *messages = allocated(json_pack("[s]", UNFINISHED));
    enum status status =
        notice_leave(adoption->link, NOTICE, "adopting", messages, adoption->names);
    json_decref(messages);
    if (status == STATUS_DONE)
        status = deployment_send(deployment, PHASE_PAUSE, PHASE_SET);
    if (status == STATUS_DONE && !crontab_is(buffer_text(&adoption->found))) {
        status = FAIL(STATUS_REFUSED, "the crontab was changed meanwhile; run adopt again");
        /* Whatever it has now must not be overwritten. */
        if (may_be_marked)
            return status;
    }
    if (status == STATUS_DONE) {
        struct buffer marked = {0};
        own_crontab_mark(&marked, buffer_text(&adoption->live), adoption->conversion.lines);
        may_be_marked = true;
        status = own_crontab_install(text_of(string_of(&marked))) ? STATUS_DONE : STATUS_REFUSED;
        buffer_free(&marked);
    }
    /* A daemon that has gone by now is known to have resumed nothing. */
    if (status == STATUS_DONE)
        status = link_call(adoption->link, "daemon.info", NULL, NULL);
    if (status == STATUS_DONE) {
        may_be_live = true;
        prepare_to_resume(&deployment->plans[0]);
        status = deployment_send(deployment, PHASE_RESUME, PHASE_RESUME);
    }
    if (status != STATUS_DONE)
        give_back(adoption, may_be_live, may_be_marked);
    return status;
}

/* Both files are written first, so that a full disk stops the move before it has begun. */
static enum status move(struct adoption *adoption)
{
    struct buffer backup = {0};
    struct buffer draft = {0};
    /* The file may be a link into the user's repository. */
    char *real = realpath(string_of(&adoption->path), NULL);
    const char *path = real ? real : string_of(&adoption->path);
    buffer_printf(&backup, "%s/crontab.backup-%06x", string_of(&adoption->folder),
                  (unsigned)(digest_add(DIGEST_START, buffer_text(&adoption->live)) >> 8));
    buffer_printf(&draft, "%s.new", path);
    enum status status = STATUS_REFUSED;
    if (adopted_file_save(string_of(&backup), buffer_text(&adoption->live)) &&
        adopted_file_save(string_of(&draft), buffer_text(&adoption->file))) {
        wait_for_safe_moment();
        status = hand_over(adoption);
    }
    if (status == STATUS_DONE && !adopted_file_replace(path, draft.bytes))
        status = FAIL(STATUS_REFUSED, "timerd has the jobs; to finish, run adopt again");
    if (status == STATUS_DONE)
        status = notice_clear(adoption->link, NOTICE);
    if (status == STATUS_DONE) {
        report_print(&adoption->deployment);
        complain("timerd runs these jobs from now on, and they are in %s", adoption->path.bytes);
        hint("Their lines in the crontab are commented out. The old one is in %s", backup.bytes);
    }
    unlink(string_of(&draft));
    buffer_free(&backup);
    buffer_free(&draft);
    free(real);
    return status;
}

static enum status adopt(struct adoption *adoption, bool has_own_runner, bool is_dry)
{
    struct link *link = adoption->link;
    find_paths(adoption);
    if (!is_dry && !make_and_lock_folder(adoption))
        return STATUS_REFUSED;
    enum status status = read_crontab(adoption);
    const bool has_jobs = json_object_size(adoption->conversion.timers) > 0;
    if (status == STATUS_DONE && has_jobs)
        status = choose_timers(adoption);
    if (status == STATUS_DONE && has_jobs && !has_runner(link, has_own_runner, is_dry))
        status = STATUS_REFUSED;
    /* Cron has gone on running these, so they start afresh, with no date owed. */
    if (status == STATUS_DONE && !is_dry)
        status = withdraw(link, adoption->unfinished, adoption->half_moved);
    if (status == STATUS_DONE && has_jobs)
        status = plan(adoption);
    if (status != STATUS_DONE)
        return FAIL(status, "%s", adoption->unfinished ? UNFINISHED : "nothing was moved");
    if (!has_jobs) {
        complain("the crontab has no jobs to move");
        return adoption->unfinished && !is_dry ? notice_clear(link, NOTICE) : STATUS_DONE;
    }
    if (!is_dry)
        return move(adoption);
    prepare_to_resume(&adoption->deployment.plans[0]);
    report_print(&adoption->deployment);
    complain("this was a dry run, so nothing was changed");
    return STATUS_DONE;
}

static enum status perform_adopt(const struct invocation *invocation, struct link *link)
{
    struct adoption adoption = {
        .link = link,
        .half_moved = allocated(json_object()),
        .names = allocated(json_object()),
        .conversion = {.user_column = USER_COLUMN_ABSENT, .taken_names = allocated(json_object())},
        .deployment.link = link,
    };
    output_without_reader(WITHOUT_READER_GO_ON);
    const enum status status =
        conversion_choose_dialect(&adoption.conversion, flag_value(invocation, "dialect"))
            ? adopt(&adoption, flag_value(invocation, "own-runner"),
                    flag_value(invocation, "dry-run"))
            : STATUS_USAGE;
    deployment_free(&adoption.deployment);
    conversion_free(&adoption.conversion);
    json_decref(adoption.conversion.taken_names);
    json_decref(adoption.unfinished);
    json_decref(adoption.half_moved);
    json_decref(adoption.names);
    buffer_free(&adoption.folder);
    buffer_free(&adoption.path);
    buffer_free(&adoption.found);
    buffer_free(&adoption.live);
    buffer_free(&adoption.file);
    return status;
}

const struct command adopt_command = {
    .name = "adopt",
    .usage = "[--dry-run] [--dialect CRON] [--own-runner]",
    .summary = "Move your crontab's jobs from cron to timerd",
    .details = WORDS("The jobs are added to ~/.config/timerd/crontab.yaml, and their lines in the "
                     "crontab are",
                     "commented out. No job runs twice. If it is interrupted, run it again."),
    .examples = WORDS("timerctl adopt --dry-run", "timerctl adopt"),
    .flags = FLAGS(FLAG("dry-run", NULL, "print the timers, but change nothing"), FLAG_DIALECT,
                   FLAG("own-runner", NULL, "you start the daemon and a runner at boot yourself")),
    .perform = perform_adopt,
};
