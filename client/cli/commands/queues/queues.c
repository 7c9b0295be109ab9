/* timerctl queue list, and what other commands know of queues. */
#include "client/cli/commands/queues/queues.h"

#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/commands/overview.h"
#include "client/common/describe.h"

static void add_queue(struct text queue, void *context)
{
    struct queues *queues = context;
    if (queues->count == queues->capacity) {
        queues->capacity = 2 * queues->capacity + 4;
        queues->items =
            allocated(reallocarray(queues->items, queues->capacity, sizeof *queues->items));
    }
    queues->items[queues->count++] = (struct queue){
        .name = field_phrase(queue, "name"),
        .waiting = field_integer(queue, "waiting"),
        .assigned = field_integer(queue, "assigned"),
        .failed = field_integer(queue, "failed"),
        .failing = field_integer(queue, field_exists(queue, "failing") ? "failing" : "failed"),
        .workers = field_integer(queue, "workers"),
        .oldest = field_seconds(queue, "oldest"),
    };
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct queue *)a)->name.text, ((const struct queue *)b)->name.text);
}

static void sort(struct queues *queues)
{
    if (queues->count > 0)
        qsort(queues->items, queues->count, sizeof *queues->items, compare_names);
}

enum status queues_fetch(struct queues *queues, struct link *link)
{
    queues->count = 0;
    const enum status status =
        link_list(link, "queue.list", &(struct buffer){0}, "queues", add_queue, queues);
    sort(queues);
    return status;
}

void queues_read(struct queues *queues, struct text result)
{
    queues->count = 0;
    struct text queue;
    for (struct scanner items = items_of(scan_find(result, "queues")); items_next(&items, &queue);)
        add_queue(queue, queues);
    sort(queues);
}

void queues_free(struct queues *queues)
{
    free(queues->items);
    *queues = (struct queues){0};
}

const struct queue *queues_find(const struct queues *queues, const char *name)
{
    const struct queue key = {.name = phrase_of("%s", name)};
    return queues->count ? bsearch(&key, queues->items, queues->count, sizeof key, compare_names)
                         : NULL;
}

bool queues_serve(const struct queues *queues, struct text timer)
{
    const struct queue *queue = queues_find(queues, field_phrase(timer, "queue").text);
    return queue && queue->workers > 0;
}

const char *queues_worker_word(const char *queue)
{
    return strcmp(queue, RUN_QUEUE) == 0 || strcmp(queue, RUN_QUEUE "-failures") == 0 ? "runner"
                                                                                      : "worker";
}

struct phrase queues_describe_lack(const struct queues *queues, struct text timer)
{
    const bool needs_one =
        field_is(timer, "state", "waiting")
            ? !timer_job_is(timer, "assigned")
            : field_is(timer, "queue", RUN_QUEUE) && field_exists(timer, "remaining");
    if (!needs_one || queues_serve(queues, timer))
        return (struct phrase){""};
    return phrase_of("no %s", queues_worker_word(field_phrase(timer, "queue").text));
}

static void add_row(struct grid *grid, struct text queue)
{
    const nanos oldest = field_seconds(queue, "oldest");
    grid_add(grid, STYLE_PLAIN, field_phrase(queue, "name").text);
    grid_add_text(grid, STYLE_PLAIN, scan_find(queue, "waiting"));
    grid_add_text(grid, STYLE_PLAIN, scan_find(queue, "assigned"));
    grid_add_text(grid, field_integer(queue, "failed") ? STYLE_BAD : STYLE_PLAIN,
                  scan_find(queue, "failed"));
    grid_add_text(grid, field_integer(queue, "workers") ? STYLE_PLAIN : STYLE_WARNING,
                  scan_find(queue, "workers"));
    grid_add_text(grid, field_integer(queue, "failing") ? STYLE_BAD : STYLE_PLAIN,
                  field_exists(queue, "failing") ? scan_find(queue, "failing") : TEXT("-"));
    grid_add(grid, STYLE_PLAIN, oldest ? format_span(oldest).text : "-");
}

static enum status perform_list(const struct invocation *invocation, struct link *link)
{
    (void)invocation;
    return overview_print(link, &(struct overview){"queue.list", "queues",
                                                   WORDS("QUEUE", "WAITING", "ASSIGNED", "FAILED",
                                                         "WORKERS", "FAILING", "OLDEST"),
                                                   "No queues.", add_row});
}

const struct command queues_command = {
    .name = "queue list",
    .usage = "",
    .summary = "List queues, with their jobs and workers",
    .details = WORDS(
        "FAILED counts timers that have ended in failure, and FAILING all whose last run failed.",
        "OLDEST is how long the oldest job that is ready has waited for a worker."),
    .examples = WORDS("timerctl queue list"),
    .perform = perform_list,
};
