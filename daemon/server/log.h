/* Messages to standard error, with priorities that the journal understands. */
#pragma once

#include <syslog.h>

/* `level` is a syslog priority: less urgent messages are left out. */
void log_init(int level);

/* Repeats, which are told by their format, are limited to a few in each half minute. Any
 * thread may call it. */
__attribute__((format(printf, 2, 3))) void log_message(int priority, const char *format, ...);

/* The same at LOG_INFO, for a caller that limits its own rate. */
void log_unlimited(const char *message);
