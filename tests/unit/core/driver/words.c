#include "tests/unit/core/driver/words.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/duration.h"
#include "proto/instant.h"
#include "tests/unit/core/driver/driver.h"

void words_split(struct words *words, const char *line)
{
    *words = (struct words){0};
    snprintf(words->text, sizeof words->text, "%s", line);
    for (char *rest = words->text, *word; (word = strsep(&rest, " "));) {
        words->at[words->count++] = word;
        while ((word = strchr(word, '_')))
            *word = ' ';
    }
}

const char *words_option(const struct words *words, const char *key)
{
    const size_t length = strlen(key);
    for (int i = 1; i < words->count; i++)
        if (strncmp(words->at[i], key, length) == 0 && words->at[i][length] == '=')
            return words->at[i] + length + 1;
    return NULL;
}

bool words_have(const struct words *words, const char *word)
{
    for (int i = 1; i < words->count; i++)
        if (strcmp(words->at[i], word) == 0)
            return true;
    return false;
}

int words_choice(const struct words *words, const char *key, const char *const *choices, int usual)
{
    const char *value = words_option(words, key);
    if (!value)
        return usual;
    for (int i = 0; choices[i]; i++)
        if (strcmp(choices[i], value) == 0)
            return i;
    test_fail("%s cannot be %s", key, value);
}

nanos word_duration(const char *word)
{
    nanos duration;
    struct fault fault;
    if (!duration_parse_signed(text_of(word), &duration, &fault))
        test_fail("%s", fault.message);
    return duration;
}

nanos word_instant(const char *word)
{
    if (word[0] == '+' || word[0] == '-')
        return DRIVER_EPOCH + word_duration(word);
    struct instant instant;
    struct fault fault;
    if (!instant_parse(text_of(word), &instant, &fault))
        test_fail("%s", fault.message);
    return instant.time;
}

static nanos duration_or(const struct words *words, const char *key, nanos usual)
{
    const char *value = words_option(words, key);
    return value ? word_duration(value) : usual;
}

int64_t words_integer(const struct words *words, const char *key, int64_t usual)
{
    const char *value = words_option(words, key);
    return value ? strtoll(value, NULL, 10) : usual;
}

static void read_dates(const struct words *words, struct timer_spec *spec,
                       struct calendar *calendar)
{
    struct fault fault;
    const char *zone = words_option(words, "tz");
    spec->start = START_CRON;
    spec->calendar = calendar;
    spec->zone = zones_get(driver.zones, text_of(zone ? zone : "local"), &fault);
    if (!spec->zone || !calendar_parse_cron(spec->expression, calendar, &fault))
        test_fail("%s", fault.message);
}

struct timer_spec words_timer_spec(const struct words *words, struct calendar *calendar)
{
    struct timer_spec spec = timer_spec_defaults;
    const char *at = words_option(words, "at");
    const char *until = words_option(words, "until");
    spec.name = text_of(words->at[1]);
    spec.clock = text_of(words_option(words, "clock"));
    spec.payload = text_of(words_option(words, "payload"));
    spec.queue = text_of(words_option(words, "queue"));
    spec.expression = text_of(words_option(words, "cron"));
    spec.start = at ? START_AT : words_option(words, "after") ? START_AFTER : START_EVERY;
    spec.first = at ? word_instant(at) : duration_or(words, "after", 0);
    if (spec.expression.bytes)
        read_dates(words, &spec, calendar);
    spec.terms = (struct terms){
        .every = duration_or(words, "every", NO_PERIOD),
        .times = (uint64_t)words_integer(words, "times", 0),
        .until = until ? word_instant(until) : NEVER,
        .grace = duration_or(words, "grace", DEFAULT_GRACE),
        .jitter = duration_or(words, "jitter", 0),
        .retain = duration_or(words, "retain", 0),
    };
    spec.job = (struct job_terms){
        .lease = duration_or(words, "lease", timer_spec_defaults.job.lease),
        .backoff = duration_or(words, "backoff", timer_spec_defaults.job.backoff),
        .attempts = (uint64_t)words_integer(words, "attempts", (int64_t)timer_spec_defaults.job.attempts),
    };
    spec.missed = (enum missed)words_choice(words, "missed", missed_words, MISSED_COALESCE);
    spec.lifetime =
        (enum lifetime)words_choice(words, "lifetime", lifetime_words, LIFETIME_DEFAULT);
    spec.priority = (int8_t)words_integer(words, "priority", 0);
    spec.paused = words_have(words, "paused");
    return spec;
}

struct clock_spec words_clock_spec(const struct words *words)
{
    return (struct clock_spec){
        .name = text_of(words->at[1]),
        .manual = words_have(words, "manual"),
        .paused = words_have(words, "paused"),
        /* Both are in billionths. */
        .scale = duration_or(words, "scale", SCALE_ONE),
        .lifetime =
            (enum lifetime)words_choice(words, "lifetime", lifetime_words, LIFETIME_DURABLE),
    };
}
