#include "daemon/core/state/extras.h"

#include <stdlib.h>

#include "proto/command_payload.h"

static size_t texts_length(const struct rare_terms *terms)
{
    size_t length = 0;
    for (size_t i = 0; i < RARE_TEXTS; i++)
        length += terms->texts.each[i].length;
    return length;
}

static bool has_rare_terms(const struct rare_terms *terms)
{
    for (size_t i = 0; i < RARE_TEXTS; i++)
        if (terms->texts.each[i].bytes)
            return true;
    return memcmp(terms, &timer_spec_defaults.rare, offsetof(struct rare_terms, texts)) != 0;
}

static bool counts_alerts(const struct timer_spec *spec)
{
    return spec->failure_queue.bytes &&
           (spec->job.alert_after > 1 || spec->job.alert_every > 0 || spec->job.alert_recovery ||
            text_equal(spec->queue, TEXT(RUN_QUEUE_NAME)));
}

bool extras_are_needed(const struct timer_spec *spec)
{
    return has_rare_terms(&spec->rare) ||
           (spec->queue.bytes && (spec->missed == MISSED_SKIP || spec->job.overlap > 1 ||
                                  spec->job.max_age != NO_PERIOD || counts_alerts(spec)));
}

struct extras *extras_new(struct annex *annex, const struct timer_spec *spec)
{
    const struct rare_terms *terms = spec ? &spec->rare : &timer_spec_defaults.rare;
    struct extras *extras = malloc(sizeof *extras + texts_length(terms));
    if (!extras)
        return NULL;
    *extras = (struct extras){.annex = annex, .terms = *terms, .is_permanent = spec != NULL};
    list_init(&extras->following);
    list_init(&extras->unreleased);
    char *room = (char *)(extras + 1);
    for (size_t i = 0; i < RARE_TEXTS; i++) {
        struct text *text = &extras->terms.texts.each[i];
        if (text->bytes)
            text->bytes = memcpy(room, text->bytes, text->length);
        room += text->length;
    }
    return extras;
}

void extras_free(struct extras *extras)
{
    if (extras)
        free(extras->backlog.entries);
    free(extras);
}

size_t extras_cost(const struct extras *extras)
{
    if (!extras)
        return 0;
    return sizeof *extras + texts_length(&extras->terms) + QUOTA_OVERHEAD +
           backlog_cost(&extras->backlog);
}
