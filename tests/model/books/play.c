/* Obeys a line, and then does the work that is due a step at a time, checking after each. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/core/state/withdrawn.h"
#include "tests/model/backup.h"
#include "tests/model/books/books.h"
#include "tests/unit/core/driver/script.h"
#include "tests/unit/core/driver/transcript.h"

enum {
    ENDLESS = 100000
};

struct census before;
static struct books saved;
static char complaint[400];

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!complaint[0])
        vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
}

const char *play_complaint(void)
{
    return complaint[0] ? complaint : NULL;
}

static void note(const struct event *event)
{
    say_event(event);
    promises_note(event);
    ledger_note(event);
}

void play_start(void)
{
    script_reset();
    transcript_show_runs(true);
    driver.on_event = note;
    saved = books = (struct books){0};
    before.count = 0;
    complaint[0] = '\0';
    promises_forget_workers();
}

/* A run that a worker holds goes on through a cancel or a replace. */
static void check_discarded(const struct census *now, const char *command)
{
    if (strcmp(command, "cancel") != 0 && strcmp(command, "set") != 0)
        return;
    int lost = 0;
    for (size_t i = 0; i < before.count; i++)
        lost += before.jobs[i].state == JOB_ASSIGNED;
    for (size_t i = 0; i < now->count; i++)
        lost -= now->jobs[i].state == JOB_ASSIGNED;
    if (lost != 0)
        complain("a run in progress was discarded");
}

static void end_step(const char *command)
{
    struct census now;
    driver_take_events();
    census_take(&now);
    ledger_check(&now);
    check_discarded(&now, command);
    promises_note_census(&now);
    check_invariants(driver.space);
    census_take(&before);
}

static void work(void)
{
    for (int steps = 0; step_once(driver.space); steps++) {
        end_step("");
        if (steps == ENDLESS)
            test_fail("the core never runs out of work");
    }
    driver_run();
    ledger_check_at_rest(&before);
    promises_check_at_rest(&before);
}

static void pass(nanos time)
{
    work();
    while (time > 0 && !play_complaint()) {
        const nanos sleep = nanos_min(time, driver_time_to_wake());
        machine_pass(sleep);
        driver_read_clocks();
        ledger_catch_up();
        work();
        time -= sleep;
    }
}

/* Gives the script the number of the job that a line names, as it knows only the latest. False if
 * that job is not held, as in a script from which lines were cut. */
static bool name_job(const struct words *words, char *line, size_t room)
{
    const uint64_t seq = (uint64_t)words_integer(words, "seq", 0);
    for (size_t i = before.count; i-- > 0;) {
        const struct open_job *job = &before.jobs[i];
        if (job->state == JOB_ASSIGNED && job->seq == seq &&
            strcmp(timer_names[job->name], words->at[1]) == 0)
            return snprintf(line, room, " job=%" PRIu64, job->number) > 0;
    }
    return seq == 0;
}

static void import(void)
{
    /* An export leaves out a run that is being aborted beside the timer's own job. */
    for (size_t i = 0; i < before.count; i++)
        if (before.jobs[i].is_aborted)
            return;
    struct buffer records = {0};
    export_all(&records);
    driver_restart_empty();
    import_all(buffer_text(&records));
    buffer_free(&records);
    driver_save();
    ledger_note_import();
    promises_forget_workers();
    saved = books;
}

static void limit(const struct words *words)
{
    driver.core->memory.limit_each = driver.space->quota.used + strtoull(words->at[1], NULL, 10);
}

static int name_in(const struct words *words)
{
    int name = NAMES;
    while (--name >= 0 && (words->count < 2 || strcmp(words->at[1], timer_names[name]) != 0))
        continue;
    return name;
}

static void follow_restart(const struct words *words)
{
    if (words_have(words, "crash"))
        books = saved;
    else
        saved = books;
    promises_forget_workers();
}

static void request(const char *line, const struct words *words)
{
    const char *command = words->at[0];
    const int name = name_in(words);
    const bool is_ahead = name >= 0 && ledger_is_ahead(name);
    char busy[sizeof words->text];
    const size_t length = (size_t)snprintf(busy, sizeof busy, "%s busy", line);
    if (!name_job(words, busy + length, sizeof busy - length))
        return;
    const char *given = script_run(busy);
    if (strcmp(command, "down") == 0 || strcmp(command, "reboot") == 0)
        follow_restart(words);
    if (strcmp(command, "save") == 0)
        saved = books;
    ledger_catch_up();
    if (strcmp(command, "release") == 0)
        promises_note_change(name);
    if (strcmp(command, "trigger") == 0 && strstr(given, " due "))
        ledger_note_trigger(name);
    if (strcmp(command, "hasten") == 0 && strstr(given, "updated"))
        ledger_note_retry(name);
    if (strncmp(given, "limit", strlen("limit")) != 0)
        promises_note_request(words);
    if (words_have(words, "if=throttle") && strstr(given, is_ahead ? "replaced" : "kept"))
        complain("throttle %s %s", is_ahead ? "replaced" : "kept", timer_names[name]);
}

void play(const char *line)
{
    struct words words;
    words_split(&words, line);
    const char *command = words.at[0];
    transcript_clear();
    if (strcmp(command, "pass") == 0)
        pass(word_duration(words.at[1]));
    else if (strcmp(command, "import") == 0)
        import();
    else if (strcmp(command, "limit") == 0)
        limit(&words);
    else
        request(line, &words);
    end_step(command);
    if (!words_have(&words, "busy"))
        work();
}
