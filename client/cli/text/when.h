/* Instants as people type them ("14:30", "9am", "tomorrow 7:00", "mon 9:00"). */
#pragma once

#include "client/cli/text/zone.h"
#include "client/common/format.h"
#include "client/common/output.h"

struct when {
    nanos time;
    bool is_wall; /* it depends on the zone, and `wall` is its reading there */
    struct phrase wall;
};

enum direction {
    LOOK_AHEAD,
    LOOK_BACK, /* also takes a duration, as in "10m" or "10m ago" */
};

struct when_context {
    const char *zone; /* from --tz; NULL for $TZ or the machine's */
    nanos from;       /* a time of day is the first one beyond this */
    enum direction direction;
};

/* Complains, naming the flag, and is false if the text is no time. */
bool when_parse(const char *flag, const char *text, struct when_context context, struct when *when);

/* Whether the text is a day, a time of day or both, in the forms that only timerctl knows. */
bool when_is_casual(const char *text);

/* For where a duration belongs: if the text is a time instead, such as "5pm", says what to type and
 * is false. NULL and any other fault pass. */
bool when_check_duration(const char *text);

/* Puts the time as a param, and says whether the request then needs zone_name() as its `tz`. */
bool when_put(struct buffer *params, const char *key, const struct when *when, const char *zone);
