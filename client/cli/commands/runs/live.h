/* Runs as they happen: the daemon's news of them, and their output put together from its pieces. */
#pragma once

#include "client/cli/listing.h"

#define LIVE_INDENT "    "

enum live_news {
    LIVE_OTHER,
    LIVE_STARTED,
    LIVE_PROGRESS,
    LIVE_ENDED,
    LIVE_SKIPPED,
};

/* Subscribes to the runs and the changes of the timers that match, also after a reconnection. */
enum status live_subscribe(struct link *link, const char *pattern);
enum live_news live_news_of(const struct timerd_event *event);

/* Adds the timers that match and have an open job, cancelled and replaced ones too. */
enum status live_find_jobs(struct listing *timers, struct link *link, const char *pattern);

/* The output of one run at a time. Start with {.indent = ...} or {.is_raw = true}. */
struct live_output {
    bool is_raw; /* written as the command wrote it, which is never for a terminal */
    const char *indent;
    int64_t seen; /* bytes of the run's output that have been dealt with */
    bool is_mid_line;
};

/* Ends a line that the output has left open. */
void live_end_line(struct live_output *output);

/* Prints what is new in a job's progress. */
void live_print_progress(struct live_output *output, struct text progress);

/* Prints what is new in a finished run, and gets ready for the next. */
void live_print_end(struct live_output *output, struct text run);
