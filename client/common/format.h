/* Times and amounts as people read them. */
#pragma once

#include "proto/moment.h"
#include "proto/protocol.h"

/* Short text returned by value: `f().text` lasts to the end of the statement. Any name fits. */
struct phrase {
    char text[LIMIT_NAME_BYTES + 1];
};

__attribute__((format(printf, 1, 2))) struct phrase phrase_of(const char *format, ...);

/* The text with each byte `from` turned into `to`, as between "if_exists" and "if-exists". */
struct phrase phrase_respelled(const char *text, char from, char to);

/* What follows the last '/', or all of it. basename() differs among C libraries. */
const char *last_part_of(const char *path);

/* Rounded to its two largest units: "3m", "1h 30m", "2.5s", "71us". */
struct phrase format_span(nanos span);

/* With nothing rounded away: "1d 2h 3m 4.5s". */
struct phrase format_span_exactly(nanos span);

/* The same for the time since then, or "0s". */
struct phrase format_age(nanos time);

/* "M:SS" or "H:MM:SS". */
struct phrase format_stopwatch(int64_t seconds);

/* A Unix time in the local zone: its fields, and its day number. */
struct tm local_time(nanos time);
int64_t local_day(nanos time);

/* In local time: "Fri 2026-12-25 14:30:00 CET". */
struct phrase format_date(nanos time);

/* In local time, as short as is clear today: "14:30:00", "tomorrow 07:00:00", or a date. */
struct phrase format_moment(nanos time);
struct phrase format_moment_from(nanos time, nanos now);

/* In local time, for a log: "2026-12-25 14:30:00.250". */
struct phrase format_timestamp(nanos time);

/* "1 timer", "2 timers". */
struct phrase format_count(int64_t count, const char *noun);

/* "512 B", "1.5 MiB". */
struct phrase format_bytes(int64_t bytes);

/* Whole seconds, rounded up, as a countdown shows them. */
int64_t seconds_left(nanos remaining);

/* The wall time by which times are read and shown: this machine's, unless moment_adopt() has given
 * another reading, which then stands. NEVER goes back to the machine's. */
nanos moment_now(void);
void moment_adopt(nanos now);

/* The timeout that makes poll() wait until a CLOCK_MONOTONIC deadline, which may be NEVER. */
int milliseconds_until(nanos deadline);
