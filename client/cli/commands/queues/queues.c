/* timerctl queue list, and what other commands know of queues. */
#include "client/cli/commands/queues/queues.h"

#include "client/cli/command.h"
#include "client/cli/commands/overview.h"
#include "client/common/describe.h"

enum status queues_fetch(struct listing *queues, struct link *link)
{
    return listing_fetch(queues, link, "queue.list", &(struct buffer){0}, "queues");
}

int64_t queues_total(const struct listing *queues, const char *key)
{
    int64_t total = 0;
    for (size_t i = 0; i < queues->count; i++)
        total += field_integer(queues->items[i].json, key);
    return total;
}

bool queues_serve(const struct listing *queues, struct text timer)
{
    return field_integer(listing_find(queues, field_phrase(timer, "queue").text), "workers") > 0;
}

const char *queues_worker_word(const char *queue)
{
    return command_payload_is_for_queue(text_of(queue)) ? "runner" : "worker";
}

struct phrase queues_describe_lack(const struct listing *queues, struct text timer)
{
    const bool needs_one =
        field_is(timer, "state", "waiting")
            ? !timer_job_is(timer, "assigned")
            : field_is(timer, "queue", RUN_QUEUE_NAME) && field_exists(timer, "remaining");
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
                  scan_find(queue, "failing"));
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
    .heading = "Serve queues:",
    .usage = "",
    .summary = "List queues, with their jobs and workers",
    .details = WORDS(
        "FAILED counts timers that have ended in failure, and FAILING all whose last run failed.",
        "OLDEST is how long the oldest job that is ready has waited for a worker."),
    .examples = WORDS("timerctl queue list"),
    .perform = perform_list,
};
