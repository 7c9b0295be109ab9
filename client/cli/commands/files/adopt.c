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

#include "client/cli/queues.h"
#include "client/cli/schedule/cron/adopted_file.h"
#include "client/cli/schedule/cron/own_crontab.h"
#include "client/cli/schedule/digest.h"
#include "client/cli/schedule/file/report.h"
#include "client/cli/schedule/notice.h"
#include "client/runner/ensure.h"

#define NOTICE "adopting"
#define UNFINISHED                                                                                 \
    "moving the crontab has not finished, so its jobs may not run; run: timerctl adopt"

/* Cron reads its crontabs, and starts its jobs, just after each minute has begun. */
#define FIRST_SAFE_MOMENT (5 * SECOND)
#define LAST_SAFE_MOMENT (50 * SECOND)

struct adoption {
    struct link *link;
    char *folder;
    char *path;
    struct buffer found; /* the crontab */
    struct buffer live;  /* the same, with the lines of an unfinished run restored */
    json_t *unfinished;  /* the notice's timers, as `names` has them; NULL if there is none */
    json_t *half_moved;  /* a key for each of those whose line is commented out */
    json_t *names;       /* for each key in the schedule file, its timer's name */
    struct conversion conversion;
    struct buffer file;
    struct deployment deployment;
};

static void find_paths(struct adoption *adoption)
{
    const char *home = getenv("HOME");
    const struct passwd *user = getpwuid(geteuid());
    adoption->folder = string_printf("%s/.config/timerd", home && home[0] == '/' ? home
                                                          : user                 ? user->pw_dir
                                                                                 : "");
    adoption->path = string_printf("%s/crontab.yaml", adoption->folder);
}

/* The lock lasts until the exit. The crontab program inherits it, so after a kill the next run
 * waits for an installation that is still going on. */
static bool make_and_lock_folder(struct adoption *adoption)
{
    const char *folder = adoption->folder;
    AUTO_STRING *parent = allocated(strndup(folder, (size_t)(strrchr(folder, '/') - folder)));
    mkdir(parent, 0700);
    const int fd = mkdir(folder, 0700) == 0 || errno == EEXIST ? open(folder, O_RDONLY) : -1;
    if (fd < 0)
        return FAIL(false, "cannot use the folder %s: %s", folder, strerror(errno));
    /* Some file systems have no locks on folders. */
    flock(fd, LOCK_EX);
    return true;
}

static enum status read_crontab(struct adoption *adoption)
{
    TRY(info_fetch(adoption->link));
    if (info_is_fleet() || adoption->link->namespace_key)
        return FAIL(STATUS_REFUSED,
                    "adopt moves your own jobs to this machine's daemon; for others, "
                    "use 'timerctl convert'");
    TRY(notice_read(adoption->link, NOTICE, &adoption->unfinished));
    if (!own_crontab_read(&adoption->found))
        return STATUS_REFUSED;
    own_crontab_unmark(&adoption->live, buffer_text(&adoption->found), adoption->unfinished,
                       adoption->half_moved, adoption->conversion.taken_names);
    return conversion_read(&adoption->conversion, buffer_text(&adoption->live)) ? STATUS_DONE
                                                                                : STATUS_REFUSED;
}

/* A crontab that was converted and applied by hand has timers of the same names. */
static enum status refuse_twins(const struct adoption *adoption)
{
    enum status status = STATUS_DONE;
    FOR_EACH_TIMER (timer, adoption->link, STRING("queue", RUN_QUEUE_NAME)) {
        const struct phrase name = field_phrase(timer, "name");
        const char *own =
            json_string_value(json_object_get(adoption->names, last_part_of(name.text)));
        if (own && strcmp(own, name.text) != 0)
            status = FAIL(
                STATUS_REFUSED,
                "the timer %s runs a line of the crontab already; cancel it, or remove the line",
                name.text);
    }
    return status == STATUS_DONE ? adoption->link->listed : status;
}

/* Only the crontab's timers are set, so edits that the user has not applied stay so. */
static enum status choose_timers(struct adoption *adoption)
{
    const char *path = adoption->path;
    if (!adopted_file_merge(&adoption->file, path, &adoption->conversion))
        return STATUS_REFUSED;
    struct schedule_file *file = sources_add_text(&adoption->deployment.sources, path,
                                                  buffer_text(&adoption->file), adoption->link);
    if (file->faults > 0)
        return STATUS_REFUSED;
    file->queues.is_left_out = true;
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
    return refuse_twins(adoption);
}

/* Stops those of the timers that are not `spared`. One that has run is only paused. */
static enum status withdraw(struct link *link, json_t *names, const json_t *spared)
{
    const char *key;
    json_t *name;
    json_object_foreach (names, key, name) {
        struct text timer = {0};
        if (!json_object_get(spared, key) && json_is_string(name))
            TRY(link_get(link, json_string_value(name), 0, &timer));
        const bool has_run = field_exists(timer, "last_run") || field_exists(timer, "job");
        if (timer.bytes)
            TRY(link_call(link, has_run ? "timer.pause" : "timer.cancel",
                          OBJECT(STRING("name", json_string_value(name))), NULL));
    }
    return STATUS_DONE;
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
    AUTO(listing) queues = {0};
    const bool is_attached = queues_fetch(&queues, link) == STATUS_DONE &&
                             field_integer(listing_find(&queues, RUN_QUEUE_NAME), "workers") > 0;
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
    AUTO(buffer) now = {0};
    return own_crontab_read(&now) && text_equal(buffer_text(&now), text);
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

    json_auto_t *messages = allocated(json_pack("[s]", UNFINISHED));
    enum status status =
        notice_leave(adoption->link, NOTICE, "adopting", messages, adoption->names);
    if (status == STATUS_DONE)
        status = deployment_send(deployment, PHASE_PAUSE, PHASE_SET);
    if (status == STATUS_DONE && !crontab_is(buffer_text(&adoption->found))) {
        status = FAIL(STATUS_REFUSED, "the crontab was changed meanwhile; run adopt again");
        /* Whatever it has now must not be overwritten. */
        if (may_be_marked)
            return status;
    }
    if (status == STATUS_DONE) {
        AUTO(buffer) marked = {0};
        own_crontab_mark(&marked, buffer_text(&adoption->live), adoption->conversion.lines);
        may_be_marked = true;
        status = own_crontab_install(text_of(string_of(&marked))) ? STATUS_DONE : STATUS_REFUSED;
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
static enum status move(struct adoption *adoption, const char *path, const char *draft)
{
    AUTO_STRING *backup =
        string_printf("%s/crontab.backup-%06x", adoption->folder,
                      (unsigned)(digest_add(DIGEST_START, buffer_text(&adoption->live)) >> 8));
    if (!adopted_file_save(backup, buffer_text(&adoption->live)) ||
        !adopted_file_save(draft, buffer_text(&adoption->file)))
        return STATUS_REFUSED;
    wait_for_safe_moment();
    TRY(hand_over(adoption));
    if (!adopted_file_replace(path, draft))
        return FAIL(STATUS_REFUSED, "timerd has the jobs; to finish, run adopt again");
    TRY(notice_clear(adoption->link, NOTICE));
    report_print(&adoption->deployment);
    complain("timerd runs these jobs from now on, and they are in %s", adoption->path);
    hint("Their lines in the crontab are commented out. The old one is in %s", backup);
    return STATUS_DONE;
}

static enum status prepare(struct adoption *adoption, bool has_own_runner, bool is_dry)
{
    TRY(read_crontab(adoption));
    const bool has_jobs = json_object_size(adoption->conversion.timers) > 0;
    if (has_jobs)
        TRY(choose_timers(adoption));
    if (has_jobs && !has_runner(adoption->link, has_own_runner, is_dry))
        return STATUS_REFUSED;
    /* Cron has gone on running these, so they start afresh, with no date owed. */
    if (!is_dry)
        TRY(withdraw(adoption->link, adoption->unfinished, adoption->half_moved));
    const enum status status = has_jobs ? deployment_plan(&adoption->deployment) : STATUS_DONE;
    return sources_faults(&adoption->deployment.sources) > 0 ? STATUS_REFUSED : status;
}

static enum status perform_adopt(const struct invocation *invocation, struct link *link)
{
    const bool is_dry = flag_value(invocation, "dry-run");
    static struct adoption adoption;
    adoption = (struct adoption){
        .link = link,
        .half_moved = allocated(json_object()),
        .names = allocated(json_object()),
        .conversion = {conversion_dialect(invocation), USER_COLUMN_ABSENT,
                       .taken_names = allocated(json_object())},
        .deployment.link = link,
    };
    output_without_reader(WITHOUT_READER_GO_ON);
    find_paths(&adoption);
    if (!is_dry && !make_and_lock_folder(&adoption))
        return STATUS_REFUSED;
    enum status status = prepare(&adoption, flag_value(invocation, "own-runner"), is_dry);
    if (status != STATUS_DONE)
        return FAIL(status, "%s", adoption.unfinished ? UNFINISHED : "nothing was moved");
    if (json_object_size(adoption.conversion.timers) == 0) {
        complain("the crontab has no jobs to move");
        return adoption.unfinished && !is_dry ? notice_clear(link, NOTICE) : STATUS_DONE;
    }
    if (is_dry) {
        prepare_to_resume(&adoption.deployment.plans[0]);
        report_print(&adoption.deployment);
        return FAIL(STATUS_DONE, "this was a dry run, so nothing was changed");
    }
    /* The file may be a link into the user's repository. */
    AUTO_STRING *real = realpath(adoption.path, NULL);
    AUTO_STRING *draft = string_printf("%s.new", real ? real : adoption.path);
    status = move(&adoption, real ? real : adoption.path, draft);
    unlink(draft);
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
