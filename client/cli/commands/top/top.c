/* timerctl top */
#include "client/cli/commands/top/top.h"

#include <unistd.h>

#include "client/cli/command.h"
#include "proto/name.h"

#define FRAME_INTERVAL (200 * MILLISECOND)

static enum status show(struct top *top, struct link *link)
{
    bool has_news = true;
    for (nanos next_frame = 0;;) {
        const enum keys keys = keys_read(top);
        if (keys == KEYS_QUIT)
            return STATUS_DONE;
        source_ask(&top->source);
        const nanos now = moment_on(CLOCK_MONOTONIC);
        if (has_news || keys == KEYS_HANDLED || now >= next_frame) {
            screen_draw(top);
            next_frame = now + FRAME_INTERVAL;
        }

        const struct timerd_event *event;
        const enum status status = link_next(link, next_frame, &event);
        if (status != STATUS_DONE && status != STATUS_NO_DAEMON)
            return status;
        has_news = event && source_take(&top->source, event);
        if (has_news)
            choice_follow(top); /* before a key can refer to the new list */
    }
}

static enum status perform_top(const struct invocation *invocation, struct link *link)
{
    const char *pattern = invocation->arguments[0] ? invocation->arguments[0] : "*";
    struct fault fault;
    if (!pattern_check(text_of(pattern), &fault))
        return FAIL(STATUS_REFUSED, "%s", fault.message);
    if (invocation->json || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return FAIL(STATUS_USAGE, "top draws on a terminal; in a script, use 'list' or 'watch'");
    TRY(link_connect(link));
    if (!screen_open())
        return STATUS_REFUSED;

    link->reconnects = link->quiet = true;
    link->wake_fd = STDIN_FILENO;
    static struct top top;
    top.source.link = link;
    source_filter(&top.source, pattern, false);
    const enum status status = show(&top, link);
    screen_close();
    if (status != STATUS_DONE)
        complain("the daemon at %s no longer lets you in", link->path);
    return status;
}

const struct command top_command = {
    .name = "top",
    .usage = "[PATTERN]",
    .summary = "Watch timers count down, and change them with keys",
    .details =
        WORDS("Shows the soonest timers, those that are failing, recent firings and lateness.",
              "Enter opens a timer's runs and output. Press ? for the keys, and q to quit."),
    .examples = WORDS("timerctl top", "timerctl top 'backup/*'"),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .perform = perform_top,
};
