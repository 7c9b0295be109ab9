/* All the dates of a timer: a list of expressions or a recurrence, less the excluded days.
 *
 * It is one block that holds no pointer, so it may be copied as bytes to anywhere that is aligned
 * for 64 bits. It keeps the text that it was made from, and does not depend on its zone's rules. */
#pragma once

#include "daemon/calendar/source.h"

struct dates;

/* A block from malloc, or NULL with a fault that blames a param. May change `source`. */
struct dates *dates_parse(struct dates_source *source, struct fault *fault);

size_t dates_size(const struct dates *dates);

/* Whether it is one expression and nothing else, as most are. Others cost more to ask. */
bool dates_are_plain(const struct dates *dates);

struct text dates_expression(const struct dates *dates);
struct text dates_exclude(const struct dates *dates); /* absent if there was none */

/* Takes the next item off such a text, if it is a list; false if there is none. */
bool dates_next_line(struct text *rest, struct text *line);

/* These two compare what was meant, not how it was written. */
bool dates_equal_but_for_exclusion(const struct dates *a, const struct dates *b);
bool dates_exclude_same_days(const struct dates *a, const struct dates *b);

/* The first occurrence later than `after`; NEVER if there is none up to INSTANT_MAX. */
nanos dates_next(const struct dates *dates, const struct zone *zone, nanos after);

/* Counts the occurrences in (after, until], stopping at `most`. If any, `last` is the latest of
 * those counted. Costs time by the day at worst, never by the occurrence. */
uint64_t dates_count(const struct dates *dates, const struct zone *zone, nanos after, nanos until,
                     uint64_t most, nanos *last);

/* For DATES_PERIOD, in place of those two: counts the times `after + every`, `after + 2 * every`
 * and so on that are not excluded. */
uint64_t dates_count_periods(const struct dates *dates, const struct zone *zone, nanos after,
                             nanos every, nanos until, uint64_t most, nanos *last);

/* Refuses dates of which none is later than `after`, which the message calls `when`. */
void dates_refuse_spent(const struct dates *dates, const struct zone *zone, nanos after,
                        const char *when, struct fault *fault);
