/* The runner's log, which never makes it wait: another process does the writing.
 *
 * A slow reader slows the commands that print, as a terminal would. Once it has taken nothing for
 * two seconds, their output is dropped and counted instead, until it reads again. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <syslog.h>

#include "client/runner/log_writer.h"

/* One command's output. */
struct log_stream {
    struct log_source source;
    int64_t lost; /* bytes that were dropped, of which the log has not been told */
};

/* From here on standard error leads to the writer too. False, with errno set, on failure. */
bool log_open(void);

/* Gives standard error back, and the writer a moment to finish. */
void log_close(void);

/* Exchanges the log and the real standard error, which a program that is executed needs. */
void log_swap_standard_error(void);

/* One line of the runner's own. Without log_open(), it is a complaint, unless it is only LOG_INFO.
 */
__attribute__((format(printf, 4, 5))) void log_say(enum log_entry entry, int priority,
                                                   const struct log_source *source,
                                                   const char *format, ...);

/* Whether output should be left in its pipe for now. */
bool log_is_busy(void);

/* Whole lines, of which the last may lack its newline. False if they were dropped. */
bool log_output(struct log_stream *stream, struct text lines);
void log_tell_of_loss(struct log_stream *stream);

/* Sends what it can. Then gives what to poll, and lowers `*wake` as it needs. */
struct pollfd log_tend(nanos *wake);

/* For a forked process that shares the log: forgets what is still the parent's to send, and gives
 * the descriptor to keep open, or -1. */
int log_inherit(void);
