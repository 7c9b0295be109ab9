/* timerctl export */
#include <unistd.h>

#include "client/cli/command.h"
#include "client/cli/info.h"
#include "client/cli/queues.h"
#include "client/cli/transfer/plain_export.h"
#include "client/cli/transfer/sorted_lines.h"
#include "proto/command_payload.h"

struct export
{
    struct link *link;
    const char *match;
    int64_t done;
    int64_t expected; /* 0 unless progress is shown */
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

static void warn_of_queue(struct text queue)
{
    const bool is_usual =
        field_is(queue, "name", RUN_QUEUE_NAME) && field_integer(queue, "key_concurrency") == 1;
    if (field_is_true(queue, "paused") || field_exists(queue, "concurrency") ||
        field_exists(queue, "rate") || (field_exists(queue, "key_concurrency") && !is_usual))
        complain("warning: only --full carries the settings of the queue %s: %s",
                 field_phrase(queue, "name").text, queues_describe_limits(queue).text);
}

static enum status export_plain(struct export *export)
{
    AUTO(sorted_lines) lines = {0};
    AUTO(buffer) params = {0};
    AUTO(buffer) name = {0};
    FOR_EACH_TIMER (timer, export->link, STRING("match", export->match)) {
        count_timer(export);
        params.length = name.length = 0;
        const unsigned losses = plain_export_put(&params, &name, timer);
        for (enum export_loss loss = 0; loss < LOSS_COUNT; loss++)
            if (losses >> loss & 1)
                note_loss(export, loss, string_of(&name));
        if (params.length > 0)
            sorted_lines_add(&lines, string_of(&name), text_of(object_text(&params)));
    }
    TRY(export->link->listed);
    sorted_lines_print(&lines);
    warn_of_losses(export);
    FOR_EACH_LISTED (queue, export->link, "queue.list", "queues", "{}")
        warn_of_queue(queue);
    return export->link->listed;
}

/* What belongs to a connection would end with the one that imports it. */
static enum status export_full(struct export *export)
{
    int64_t dropped = 0;
    int64_t dropped_id = 0; /* of a timer whose runs are to be left out too */
    FOR_EACH_LISTED (record, export->link, "namespace.export", "records",
                     OBJECT(STRING("match", export->match))) {
        const struct text kind = scan_find(record, "record");
        if (value_is(kind, "timer"))
            count_timer(export);
        if (value_is(scan_find(record, "lifetime"), "connection")) {
            dropped_id = field_integer(record, "id");
            dropped++;
        } else if (!value_is(kind, "run") || field_integer(record, "id") != dropped_id) {
            print_text(record);
        }
    }
    if (dropped > 0)
        complain("left out %s of timers, clocks or pauses that belonged to a connection",
                 format_count(dropped, "record").text);
    return export->link->listed;
}

static enum status perform_export(const struct invocation *invocation, struct link *link)
{
    const bool is_full = flag_value(invocation, "full");
    struct text stats = TEXT("{}");
    TRY(info_fetch(link));
    if (progress_is_shown() && !(is_full && isatty(STDOUT_FILENO)))
        TRY(link_call(link, "daemon.stats", NULL, &stats));
    struct export export = {link, invocation->arguments[0],
                            .expected = field_integer(stats, "timers")};
    return is_full ? export_full(&export) : export_plain(&export);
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
