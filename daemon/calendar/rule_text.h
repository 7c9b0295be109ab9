/* Reads the value of an RRULE line, and the dates that RFC 5545 writes. */
#pragma once

#include "daemon/calendar/rule.h"
#include "proto/fault.h"

/* "20270301", "20270301T090000" or "20270301T090000Z". */
struct stamp {
    int64_t seconds; /* counted as if in UTC */
    bool is_date;
    bool is_utc;
};

/* `owner` is the name of the line or part that has it, for the message. */
bool rule_text_read_stamp(struct text text, const char *owner, struct stamp *stamp,
                          struct fault *fault);

/* `first` is the reading of DTSTART. `until` is set to a Unix second if UNTIL is in UTC. */
bool rule_text_read(struct text text, int64_t first, struct rule *rule, int64_t *until,
                    struct fault *fault);
