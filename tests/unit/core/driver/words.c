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

/* The value "-" takes a period or a grace away. */
nanos words_duration(const struct words *words, const char *key, nanos usual)
{
    const char *value = words_option(words, key);
    return !value ? usual : strcmp(value, "-") == 0 ? NO_PERIOD : word_duration(value);
}

int64_t words_integer(const struct words *words, const char *key, int64_t usual)
{
    const char *value = words_option(words, key);
    return value ? strtoll(value, NULL, 10) : usual;
}

void words_parse_dates(struct timer_spec *spec)
{
    static struct dates *dates;
    struct fault fault;
    struct dates_source source = spec_dates_source(spec, driver.zones);
    free(dates);
    spec->calendar = dates = dates_parse(&source, &fault);
    spec->zone = source.zone;
    if (!dates)
        test_fail("%s", fault.message);
}

static void read_dates(const struct words *words, struct timer_spec *spec)
{
    struct fault fault;
    const char *zone = words_option(words, "tz");
    spec->start = START_CRON;
    spec->terms.every = NO_PERIOD;
    spec->zone = zones_get(driver.zones, text_of(zone ? zone : "local"), &fault);
    if (!spec->zone)
        test_fail("%s", fault.message);
    words_parse_dates(spec);
}

/* The value "-" takes a text away. */
static struct text text_or(const struct words *words, const char *key, struct text usual)
{
    const char *value = words_option(words, key);
    return !value ? usual : text_of(strcmp(value, "-") == 0 ? NULL : value);
}

static void read_start(const struct words *words, struct timer_spec *spec)
{
    const char *at = words_option(words, "at");
    const char *after = words_option(words, "after");
    const char *boot = words_option(words, "boot");
    const char *cron = words_option(words, "cron");
    if (!at && !after && !boot && !cron)
        return;
    spec->calendar = NULL;
    spec->zone = NULL;
    spec->expression = text_of(cron);
    spec->start = at ? START_AT : boot ? START_BOOT : START_AFTER;
    spec->first = at ? word_instant(at) : words_duration(words, boot ? "boot" : "after", 0);
    if (cron)
        read_dates(words, spec);
}

static void read_job_terms(const struct words *words, struct job_terms *terms)
{
    terms->lease = words_duration(words, "lease", terms->lease);
    terms->backoff = words_duration(words, "backoff", terms->backoff);
    terms->attempts = (uint64_t)words_integer(words, "attempts", (int64_t)terms->attempts);
    terms->retry_jitter = words_duration(words, "retry-jitter", terms->retry_jitter);
    terms->rest = words_duration(words, "rest", terms->rest);
    terms->history = (uint64_t)words_integer(words, "history", (int64_t)terms->history);
    terms->overlap = (uint64_t)words_integer(words, "overlap", (int64_t)terms->overlap);
    terms->max_age = words_duration(words, "max-age", terms->max_age);
    terms->alert_after = (uint64_t)words_integer(words, "alert-after", (int64_t)terms->alert_after);
    terms->alert_every = words_duration(words, "alert-every", terms->alert_every);
    terms->alert_recovery |= words_have(words, "recovery");
}

static void read_rare_terms(const struct words *words, struct rare_terms *terms)
{
    const char *start = words_option(words, "start");
    terms->start = start ? word_instant(start) : terms->start;
    terms->max_wait = words_duration(words, "max-wait", terms->max_wait);
    terms->fixed_jitter |= words_have(words, "fixed-jitter");
    terms->texts.follows = text_or(words, "follows", terms->texts.follows);
    terms->texts.source = text_or(words, "source", terms->texts.source);
}

void words_change_spec(const struct words *words, struct timer_spec *spec)
{
    const char *until = words_option(words, "until");
    struct terms *terms = &spec->terms;
    spec->name = text_of(words->at[1]);
    spec->clock = text_or(words, "clock", spec->clock);
    spec->payload = text_or(words, "payload", spec->payload);
    spec->queue = text_or(words, "queue", spec->queue);
    spec->failure_queue = text_or(words, "alerts", spec->failure_queue);
    read_start(words, spec);
    spec->key = text_or(words, "key", spec->key);
    spec->runs_on = text_or(words, "runs-on", spec->runs_on);
    read_rare_terms(words, &spec->rare);
    read_job_terms(words, &spec->job);
    terms->every = words_duration(words, "every", terms->every);
    terms->times = (uint64_t)words_integer(words, "times", (int64_t)terms->times);
    terms->until = until ? word_instant(until) : terms->until;
    terms->grace = words_duration(words, "grace", terms->grace);
    terms->jitter = words_duration(words, "jitter", terms->jitter);
    terms->retain = words_duration(words, "retain", terms->retain);
    spec->missed = (enum missed)words_choice(words, "missed", missed_words, (int)spec->missed);
    spec->lifetime =
        (enum lifetime)words_choice(words, "lifetime", lifetime_words, (int)spec->lifetime);
    spec->priority = (int8_t)words_integer(words, "priority", spec->priority);
    spec->paused |= words_have(words, "paused");
    spec->wake |= words_have(words, "wake");
    spec->given = words_option(words, "history") ? PARAM_BIT(HISTORY) : 0;
}

struct timer_spec words_timer_spec(const struct words *words)
{
    struct timer_spec spec = timer_spec_defaults;
    words_change_spec(words, &spec);
    return spec;
}

struct clock_spec words_clock_spec(const struct words *words)
{
    return (struct clock_spec){
        .name = text_of(words->at[1]),
        .manual = words_have(words, "manual"),
        .paused = words_have(words, "paused"),
        /* Both are in billionths. */
        .scale = words_duration(words, "scale", SCALE_ONE),
        .lifetime =
            (enum lifetime)words_choice(words, "lifetime", lifetime_words, LIFETIME_DURABLE),
    };
}
