/* timerctl top */
#include "client/cli/commands/top/top.h"

#include <stdlib.h>
#include <unistd.h>

#include "proto/name.h"

#define FRAME_INTERVAL (200 * MILLISECOND)

static enum status show(struct top *top, struct session *session)
{
    bool has_news = true;
    for (nanos next_frame = 0;;) {
        const enum keys keys = keys_read(top);
        if (keys == KEYS_QUIT)
            return STATUS_DONE;
        source_ask(&top->source);
        const nanos now = clock_now(CLOCK_MONOTONIC);
        if (has_news || keys == KEYS_HANDLED || now >= next_frame) {
            screen_draw(top);
            next_frame = now + FRAME_INTERVAL;
        }

        const struct timerd_event *event;
        const enum status status = session_next(session, next_frame, &event);
        if (status != STATUS_DONE && status != STATUS_NO_DAEMON)
            return status;
        has_news = event && source_take(&top->source, event);
        if (has_news)
            choice_follow(top); /* before a key can refer to the new list */
    }
}

static enum status run_top(const struct invocation *invocation, struct session *session)
{
    const char *pattern = invocation->arguments[0] ? invocation->arguments[0] : "*";
    struct fault fault;
    if (!pattern_check(text_of(pattern), &fault))
        return FAIL(STATUS_REFUSED, "%s", fault.message);
    if (invocation->json || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return FAIL(STATUS_USAGE, "top draws on a terminal; in a script, use 'list' or 'watch'");
    enum status status = session_connect(session);
    if (status != STATUS_DONE)
        return status;
    if (!screen_open())
        return STATUS_REFUSED;

    session->reconnects = session->quiet = true;
    session->wake_fd = STDIN_FILENO;
    struct top *top = allocated(calloc(1, sizeof *top));
    top->source.session = session;
    source_filter(&top->source, pattern, false);
    status = show(top, session);
    screen_close();
    if (status != STATUS_DONE)
        complain("the daemon at %s no longer lets you in", session->path);
    source_free(&top->source);
    buffer_free(&top->typed);
    free(top);
    return status;
}

const struct command top_command = {
    .name = "top",
    .usage = "[PATTERN]",
    .summary = "Watch timers count down, and change them with keys",
    .details = WORDS("Shows the soonest timers, failed jobs, recent firings and lateness.",
                     "Press ? for the keys, and q to quit."),
    .examples = WORDS("timerctl top", "timerctl top 'backup/*'"),
    .max_arguments = 1,
    .argument_kind = VALUE_TIMER,
    .run = run_top,
};
