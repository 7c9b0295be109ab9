/* timerctl export */
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/command.h"
#include "client/cli/info.h"
#include "client/cli/queues.h"
#include "client/cli/transfer/plain_export.h"
#include "proto/command_payload.h"

struct export
{
    struct link *link;
    int64_t done;
    int64_t expected; /* 0 unless progress is shown */
    struct buffer line;
    /* For each timer its name, and then the rest of its line. Each ends in a NUL. */
    struct buffer kept;
    size_t kept_count;
    int64_t dropped_id; /* of a timer whose runs are to be left out too */
    struct {
        int64_t count;
        struct phrase example;
    } losses[LOSS_COUNT];
};

static void note_loss(struct export *export, enum export_loss loss, const char *name)
{
    if (export->losses[loss].count++ == 0 || strcmp(name, export->losses[loss].example.text) < 0)
        export->losses[loss].example = phrase_of("%s", name);
}

static void count_timer(struct export *export)
{
    if (export->expected > 0 && ++export->done % 1024 == 0)
        progress_show("Exporting", (double)export->done / (double)export->expected,
                      format_count(export->done, "timer").text);
}

static void take_timer(struct text timer, void *context)
{
    struct export *export = context;
    struct buffer *kept = &export->kept;
    const size_t start = kept->length;
    count_timer(export);
    export->line.length = 0;
    const unsigned losses = plain_export_put(&export->line, kept, timer);
    for (enum export_loss loss = 0; loss < LOSS_COUNT; loss++)
        if (losses >> loss & 1)
            note_loss(export, loss, string_of(kept) + start);
    if (losses >> LOSS_TIMER & 1) {
        kept->length = start;
        return;
    }
    buffer_add_byte(kept, '\0');
    buffer_add(kept, text_of(object_text(&export->line) + strlen("{")));
    buffer_add_byte(kept, '\0');
    export->kept_count++;
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static const char *after(const char *string)
{
    return string + strlen(string) + 1;
}

static void print_kept(struct export *export)
{
    const char **names = allocated(calloc(export->kept_count + 1, sizeof *names));
    names[0] = string_of(&export->kept);
    for (size_t i = 0; i < export->kept_count; i++)
        names[i + 1] = after(after(names[i]));
    qsort((void *)names, export->kept_count, sizeof *names, compare_names);
    for (size_t i = 0; i < export->kept_count; i++) {
        export->line.length = 0;
        put_string(&export->line, "name", names[i]);
        buffer_add_byte(&export->line, ',');
        buffer_add(&export->line, text_of(after(names[i])));
        print_text(text_of(string_of(&export->line)));
    }
    free((void *)names);
}

static void warn_of_losses(const struct export *export)
{
    static const char *const wordings[LOSS_COUNT][2] = {
        [LOSS_TIMER] = {"left out", "that had ended, had failed or belonged to a connection"},
        [LOSS_JOB] = {"warning: the waiting job of", "is lost, or starts anew if it is the last"},
        [LOSS_RUNS] = {"warning: the past runs of", "are not carried"},
        [LOSS_GROUP_PAUSE] = {"warning: the group's pause of", "becomes the timer's own"},
        [LOSS_OWN_CLOCK] = {"warning: the own clock of", "must be created before an import"},
        [LOSS_DATE] = {"warning: the shifted or jittered next firing of", "is not kept"},
    };
    bool has_warned = false;
    for (enum export_loss loss = 0; loss < LOSS_COUNT; loss++) {
        const int64_t count = export->losses[loss].count;
        if (count > 0)
            complain("%s %s (%s%s) %s", wordings[loss][0], format_count(count, "timer").text,
                     count > 1 ? "such as " : "", export->losses[loss].example.text,
                     wordings[loss][1]);
        has_warned |= count > 0 && loss != LOSS_TIMER;
    }
    if (has_warned)
        hint("'timerctl export --full' carries everything.");
}

static void warn_of_queue(struct text queue, void *unused)
{
    (void)unused;
    const bool is_usual =
        field_is(queue, "name", RUN_QUEUE_NAME) && field_integer(queue, "key_concurrency") == 1;
    if (field_is_true(queue, "paused") || field_exists(queue, "concurrency") ||
        field_exists(queue, "rate") || (field_exists(queue, "key_concurrency") && !is_usual))
        complain("warning: only --full carries the settings of the queue %s: %s",
                 field_phrase(queue, "name").text, queues_describe_limits(queue).text);
}

static enum status export_plain(struct export *export, struct buffer *params)
{
    const enum status status =
        link_list(export->link, "timer.list", params, "timers", take_timer, export);
    if (status != STATUS_DONE)
        return status;
    print_kept(export);
    warn_of_losses(export);
    return link_list(export->link, "queue.list", params, "queues", warn_of_queue, NULL);
}

/* What belongs to a connection would end with the one that imports it. */
static void take_record(struct text record, void *context)
{
    struct export *export = context;
    const struct text kind = scan_find(record, "record");
    const bool is_timer = value_is(kind, "timer");
    if (is_timer)
        count_timer(export);
    if (!value_is(scan_find(record, "lifetime"), "connection")) {
        if (!value_is(kind, "run") || field_integer(record, "id") != export->dropped_id)
            print_text(record);
    } else {
        export->dropped_id = field_integer(record, "id");
        export->losses[LOSS_TIMER].count++;
    }
}

static enum status export_full(struct export *export, struct buffer *params)
{
    const enum status status =
        link_list(export->link, "namespace.export", params, "records", take_record, export);
    if (export->losses[LOSS_TIMER].count > 0)
        complain("left out %s of timers, clocks or pauses that belonged to a connection",
                 format_count(export->losses[LOSS_TIMER].count, "record").text);
    return status;
}

static enum status perform_export(const struct invocation *invocation, struct link *link)
{
    const bool is_full = flag_value(invocation, "full");
    enum status status = info_fetch(link);
    struct text stats = TEXT("{}");
    if (status == STATUS_DONE && progress_is_shown() && !(is_full && isatty(STDOUT_FILENO)))
        status = link_call(link, "daemon.stats", NULL, &stats);
    if (status != STATUS_DONE)
        return status;
    struct export export = {.link = link, .expected = field_integer(stats, "timers")};
    struct buffer params = {0};
    put_string(&params, "match", invocation->arguments[0]);
    status = is_full ? export_full(&export, &params) : export_plain(&export, &params);
    buffer_free(&export.line);
    buffer_free(&export.kept);
    return status;
}

const struct command export_command = {
    .name = "export",
    .usage = "[PATTERN] [--full]",
    .summary = "Print timers in a form that import reads",
    .details = WORDS(
        "Each line holds the params of timer.set for what is left of one timer's schedule, in the",
        "order of their names. A warning says what that form cannot carry. --full is exact, with",
        "jobs, runs, clocks and the pauses of groups; pause what must not move while it is read."),
    .examples = WORDS("timerctl export > timers.jsonl", "timerctl export --full > backup.jsonl",
                      "timerctl export 'backup/*' | ssh other timerctl import"),
    .flags = FLAGS(FLAG("full", NULL, "print exact records, for a backup or a move")),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .perform = perform_export,
};
