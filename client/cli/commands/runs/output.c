/* timerctl output. The daemon keeps only the start and the end of what a run printed, and the
 * runner writes all of it to the journal: a start entry, one for each line, and an end entry that
 * counts them, all with one TIMERD_RUN. */
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "client/cli/command.h"
#include "client/cli/commands/runs/live.h"
#include "client/cli/text/printed.h"

#define FLEET_RUNNER_USER "timerd-run"

struct query {
    const char *name;
    int64_t seq; /* 0 for any */
    nanos at;    /* it started no later than this */
};

/* Absent if the entry has no such field. It lasts until the next one is read. */
static struct text field_of(sd_journal *journal, const char *name)
{
    const void *data;
    size_t size;
    if (sd_journal_get_data(journal, name, &data, &size) < 0)
        return (struct text){0};
    return (struct text){(const char *)data + strlen(name) + 1, size - strlen(name) - 1};
}

static struct phrase word_of(sd_journal *journal, const char *name)
{
    const struct text value = field_of(journal, name);
    return value.bytes ? phrase_of("%.*s", TEXT_ARGS(value)) : (struct phrase){""};
}

static void match(sd_journal *journal, const char *name, const char *value)
{
    AUTO_STRING *pair = string_printf("%s=%s", name, value);
    allocated(sd_journal_add_match(journal, pair, 0) < 0 ? NULL : journal);
}

/* Anyone can write such fields, so only the runner's own user is believed. */
static void match_runner(sd_journal *journal, const struct query *query, const struct link *link)
{
    const struct passwd *shared = info_is_fleet() ? getpwnam(FLEET_RUNNER_USER) : NULL;
    sd_journal_flush_matches(journal);
    match(journal, "SYSLOG_IDENTIFIER", "timerd-runner");
    match(journal, "TIMERD_NAME", query->name);
    match(journal, "_UID",
          phrase_of("%" PRId64, link->namespace_key ? link->namespace_id : geteuid()).text);
    if (shared)
        match(journal, "_UID", phrase_of("%u", (unsigned)shared->pw_uid).text);
}

/* The TIMERD_RUN of the latest entry that fits the query, or "". `time` is that entry's. */
static struct phrase find_run(sd_journal *journal, const struct query *query, nanos *time)
{
    if (query->seq)
        match(journal, "TIMERD_SEQ", phrase_of("%" PRId64, query->seq).text);
    match(journal, "TIMERD_ENTRY", "start");
    match(journal, "TIMERD_ENTRY", "end");
    for (sd_journal_seek_tail(journal); sd_journal_previous(journal) > 0;) {
        uint64_t microseconds = 0;
        sd_journal_get_realtime_usec(journal, &microseconds);
        *time = (nanos)microseconds * MICROSECOND;
        /* A time is typed in whole seconds, and a run starts a moment after its own. */
        if (*time / SECOND <= query->at / SECOND)
            return word_of(journal, "TIMERD_RUN");
    }
    return (struct phrase){""};
}

static void print_from_journal(sd_journal *journal, const char *run)
{
    bool has_start = false;
    int64_t lines = 0;
    int64_t printed = -1;
    const bool is_raw = output_columns() == 0;
    AUTO(buffer) line = {0};
    match(journal, "TIMERD_RUN", run);
    for (sd_journal_seek_head(journal); sd_journal_next(journal) > 0;) {
        const struct phrase kind = word_of(journal, "TIMERD_ENTRY");
        has_start |= strcmp(kind.text, "start") == 0;
        if (strcmp(kind.text, "end") == 0)
            printed = strtoll(word_of(journal, "TIMERD_LINES").text, NULL, 10);
        if (strcmp(kind.text, "output") != 0)
            continue;
        lines++;
        (is_raw ? add_repaired : printed_add_line)(&line, field_of(journal, "MESSAGE"));
        buffer_add_byte(&line, '\n');
        print_bytes(text_of(string_of(&line)));
        line.length = 0;
    }
    if (printed < 0)
        complain("warning: this may be only a part: the run goes on, or its end was not logged");
    else if (lines < printed || !has_start)
        complain("warning: this is only a part: the journal has %" PRId64 " of the run's %s", lines,
                 format_count(printed, "line").text);
}

/* The latest of the daemon's runs that fits the query, or absent. */
static struct text find_kept(struct text result, const struct query *query)
{
    FOR_EACH_ITEM (run, scan_find(result, "runs"))
        if ((!query->seq || field_integer(run, "seq") == query->seq) &&
            field_seconds(run, "started") / SECOND <= query->at / SECOND)
            return run;
    return (struct text){0};
}

static enum status print_run(sd_journal *journal, const struct query *query, struct link *link)
{
    /* The journal outlasts the timer. */
    struct text result;
    const enum status status =
        link_try(link, "timer.runs", OBJECT(STRING("name", query->name)), &result);
    const struct text kept = find_kept(result, query);
    nanos logged = 0;
    struct phrase run = {""};
    if (journal) {
        match_runner(journal, query, link);
        run = find_run(journal, query, &logged);
    }
    /* A later run may have been on another host, or under a runner that logs elsewhere. */
    if (run.text[0] && logged + SECOND >= field_seconds(kept, "started")) {
        match_runner(journal, query, link);
        print_from_journal(journal, run.text);
    } else if (kept.bytes) {
        if (field_integer(scan_find(kept, "result"), "offset") > 0)
            complain("warning: this machine's journal lacks the run, or is closed to you, so this "
                     "is only the part that the daemon kept");
        live_print_end(&(struct live_output){.is_raw = output_columns() == 0}, kept);
    } else if (status == STATUS_NO_TIMER) {
        return complain_of_no_timer(query->name, 0);
    } else {
        return FAIL(STATUS_REFUSED, "neither the journal nor the daemon has such a run of %s",
                    query->name);
    }
    return STATUS_DONE;
}

static enum status perform_output(const struct invocation *invocation, struct link *link)
{
    struct query query = {.name = invocation->arguments[0], .at = NEVER};
    const char *folder = flag_value(invocation, "journal");
    if (invocation->json)
        return MISUSED(invocation, "output prints text; for JSON, use 'timerctl runs'");
    TRY(flag_exclude(invocation, "seq", "at"));
    TRY(flag_integer(invocation, "seq", 1, INT64_MAX, &query.seq));
    TRY(flag_time(invocation, link, "at", LOOK_BACK, &query.at));
    sd_journal *journal = NULL;
    const int opened = folder ? sd_journal_open_directory(&journal, folder, 0)
                              : sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY);
    if (opened < 0 && folder)
        return FAIL(STATUS_REFUSED, "cannot read the journal in %s: %s", folder, strerror(-opened));
    if (journal)
        sd_journal_set_data_threshold(journal, 0);
    const enum status status = print_run(journal, &query, link);
    sd_journal_close(journal);
    return status;
}

const struct command output_command = {
    .name = "output",
    .usage = "NAME [--seq N | --at TIME]",
    .summary = "Print all that one run printed, from the journal",
    .details =
        WORDS("It takes the latest run, unless told another, and warns if only a part is there."),
    .examples = WORDS("timerctl output backup", "timerctl output backup --at 'yesterday 3:00'"),
    .flags = FLAGS(
        FLAG("seq", "N", "the run of this occurrence, as 'runs --json' numbers it"),
        FLAG("at", "TIME", "the last run that had started by then"),
        FLAG("journal", "DIR", "read the journal files in this folder", .kind = VALUE_FOLDER)),
    ARGUMENTS(1, 1, VALUE_TIMER),
    .perform = perform_output,
};
