#include "client/cli/link/feed.h"

#include <stdlib.h>

#include "client/cli/link/json.h"

/* A crash repeats about the last second of firings. */
#define REMEMBERED ((size_t)1 << 16)

/* A repeat's `due` is worked out afresh from the wall clock, so it is only nearly the same. */
#define DUE_TOLERANCE (100 * MILLISECOND)

struct sighting {
    int64_t id;
    int64_t seq;
    nanos due;
};

static int compare_sightings(const void *one, const void *other)
{
    const struct sighting *a = one;
    const struct sighting *b = other;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (a->seq > b->seq) - (a->seq < b->seq);
}

static void sort_earlier(struct feed *feed)
{
    feed->earlier_count = feed->recent_count < REMEMBERED ? feed->recent_count : REMEMBERED;
    const size_t size = feed->earlier_count * sizeof *feed->earlier;
    feed->earlier = allocated(realloc(feed->earlier, size + 1));
    memcpy(feed->earlier, feed->recent, size);
    qsort(feed->earlier, feed->earlier_count, sizeof *feed->earlier, compare_sightings);
}

/* Notes a firing, and says whether it is new. */
static bool sight(struct feed *feed, const struct timerd_event *firing)
{
    const struct sighting sighting = {firing->id, firing->seq, firing->due_ns};
    const struct sighting *same = feed->earlier
                                      ? bsearch(&sighting, feed->earlier, feed->earlier_count,
                                                sizeof sighting, compare_sightings)
                                      : NULL;
    feed->serial = firing->serial;
    if (same && llabs(same->due - sighting.due) <= DUE_TOLERANCE)
        return false;
    feed->recent[feed->recent_count++ % REMEMBERED] = sighting;
    return true;
}

static enum status subscribe(struct feed *feed, int64_t *latest)
{
    const size_t common = feed->params.length;
    if (feed->serial >= 0)
        put_integer(&feed->params, "resume", feed->serial);
    else if (feed->since != NEVER)
        put_seconds(&feed->params, "since", feed->since);
    struct text result;
    const enum status status =
        link_call(feed->link, "subscribe", object_text(&feed->params), &result);
    feed->params.length = common;
    feed->subscribed = status == STATUS_DONE;
    *latest = field_integer(result, "serial");
    return status;
}

enum status feed_open(struct feed *feed, struct link *link, const char *const *patterns,
                      bool changes, nanos since)
{
    *feed = (struct feed){
        .link = link,
        .since = since,
        .serial = -1,
        .recent = allocated(malloc(REMEMBERED * sizeof *feed->recent)),
    };
    put_strings(&feed->params, "match", patterns);
    if (changes)
        put_json(&feed->params, "changes", TEXT("true"));
    const enum status status = subscribe(feed, &feed->history_end);
    if (since == NEVER)
        feed->serial = feed->history_end;
    return status;
}

void feed_close(struct feed *feed)
{
    buffer_free(&feed->params);
    free(feed->recent);
    free(feed->earlier);
}

static enum status reopen(struct feed *feed)
{
    int64_t latest;
    enum status status = subscribe(feed, &latest);
    if (status == STATUS_DONE && latest < feed->serial) {
        /* Serials went back, so this daemon has new state, and all that it remembers is news. */
        feed->serial = 0;
        status = subscribe(feed, &latest);
    }
    sort_earlier(feed);
    feed->history_end = 0;
    feed->reopened = true;
    return status;
}

enum status feed_next(struct feed *feed, nanos wake, const struct timerd_event **event)
{
    struct link *link = feed->link;
    link->reconnects = true;
    feed->subscribed = feed->subscribed && link->timerd;
    enum status status;
    do
        status = link_next(link, wake, event);
    while (*event && (*event)->type == TIMERD_EVENT_FIRED && !sight(feed, *event));
    if (status == STATUS_DONE && link->timerd && !feed->subscribed)
        status = reopen(feed);
    return status == STATUS_NO_DAEMON ? STATUS_DONE : status;
}
