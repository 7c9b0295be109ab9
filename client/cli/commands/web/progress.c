#include "client/cli/commands/web/progress.h"

#include <inttypes.h>

#include "client/cli/commands/runs/live.h"
#include "client/cli/text/printed.h"

enum {
    MOST_KEPT_BYTES = 256 * 1024
};

static struct followed *find(struct progress *progress, const char *name)
{
    for (size_t i = 0; *name && i < MOST_FOLLOWED; i++)
        if (strcmp(progress->timers[i].name.text, name) == 0)
            return &progress->timers[i];
    return NULL;
}

static void forget(struct followed *timer, struct link *link)
{
    if (timer->name.text[0] && link->timerd)
        timerd_send(link->timerd, "unsubscribe",
                    OBJECT(INTEGER("subscription", timer->subscription)));
    buffer_free(&timer->events);
    *timer = (struct followed){0};
}

void progress_forget(struct progress *progress, struct link *link, nanos time)
{
    for (size_t i = 0; i < MOST_FOLLOWED; i++)
        if (progress->timers[i].asked_at < time)
            forget(&progress->timers[i], link);
}

static enum status follow(struct progress *progress, struct link *link, struct phrase name)
{
    struct text result;
    /* This also refuses a pattern. */
    TRY(link_call(link, "timer.get", OBJECT(STRING("name", name.text)), &result));
    TRY(link_call(link, "subscribe", OBJECT(STRING("match", name.text), BOOLEAN("runs", true)),
                  &result));
    const int64_t subscription = field_integer(result, "subscription");
    struct followed *place = &progress->timers[0];
    for (size_t i = 1; i < MOST_FOLLOWED; i++)
        if (progress->timers[i].asked_at < place->asked_at)
            place = &progress->timers[i];
    forget(place, link);
    /* Starting from the time keeps the numbers above any that a page has seen before. */
    *place = (struct followed){.name = name,
                               .subscription = subscription,
                               .first = moment_on(CLOCK_REALTIME) / MICROSECOND};
    return STATUS_DONE;
}

enum status progress_ask(struct progress *progress, struct link *link, struct text params,
                         struct buffer *reply)
{
    const struct phrase name = field_phrase(params, "name");
    const enum status status =
        find(progress, name.text) ? STATUS_DONE : follow(progress, link, name);
    struct followed *timer = find(progress, name.text);
    if (!timer)
        return status;
    timer->asked_at = moment_on(CLOCK_MONOTONIC);
    const int64_t after = field_integer(params, "after");
    int64_t number = timer->first;
    const char *comma = "";
    buffer_add(reply, TEXT("{\"events\":["));
    for (struct text rest = buffer_text(&timer->events), line; printed_next_line(&rest, &line);) {
        if (number++ < after)
            continue;
        buffer_printf(reply, "%s%.*s", comma, TEXT_ARGS(line));
        comma = ",";
    }
    buffer_printf(reply, "],\"next\":%" PRId64 "}", number);
    return STATUS_DONE;
}

void progress_note(struct progress *progress, const struct timerd_event *event)
{
    struct followed *timer = live_news_of(event) == LIVE_PROGRESS
                                 ? find(progress, field_phrase(text_of(event->json), "name").text)
                                 : NULL;
    if (!timer)
        return;
    buffer_printf(&timer->events, "%s\n", event->json);
    if (timer->events.length <= MOST_KEPT_BYTES)
        return;
    struct text rest = text_of(string_of(&timer->events));
    for (struct text line; rest.length > MOST_KEPT_BYTES / 2 && printed_next_line(&rest, &line);)
        timer->first++;
    struct buffer newer = {0};
    buffer_add(&newer, rest);
    buffer_free(&timer->events);
    timer->events = newer;
}
