#include "client/cli/feed.h"

#include <stdlib.h>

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
    if (same && llabs(same->due - sighting.due) <= DUE_TOLERANCE)
        return false;
    feed->recent[feed->recent_count++ % REMEMBERED] = sighting;
    return true;
}

enum status feed_open(struct feed *feed, struct link *link, const char *const *patterns,
                      bool changes, nanos since)
{
    *feed = (struct feed){
        .link = link,
        .since = since,
        .recent = allocated(malloc(REMEMBERED * sizeof *feed->recent)),
    };
    link->resumes = true;
    AUTO(buffer) params = {0};
    put_strings(&params, "match", patterns);
    put_flag(&params, "changes", changes);
    if (since != NEVER)
        put_seconds(&params, "since", since);
    struct text result;
    const enum status status = link_call(link, "subscribe", object_text(&params), &result);
    feed->history_end = field_integer(result, "serial");
    feed->lacks_history = text_equal(scan_find(result, "complete"), TEXT("false"));
    return status;
}

enum status feed_open_since(struct feed *feed, const struct invocation *invocation,
                            struct link *link, bool changes, nanos since)
{
    const char *text = flag_value(invocation, "since");
    if (text)
        TRY(flag_time(invocation, link, "since", LOOK_BACK, &since));
    TRY(feed_open(feed, link, invocation->arguments, changes, since));
    if (text && feed->lacks_history)
        complain("warning: firings since then may be missing: the daemon remembers only the latest "
                 "10,000, and none from before it started");
    return STATUS_DONE;
}

void feed_free(struct feed *feed)
{
    free(feed->recent);
    free(feed->earlier);
}

static void note_reconnection(struct feed *feed, bool is_complete)
{
    sort_earlier(feed);
    feed->reopened = true;
    if (is_complete)
        return;
    feed->history_end = 0; /* a new store's serials start again */
    /* After any restart a resumed subscription is incomplete, even if nothing was forgotten. */
    struct text stats;
    if (feed->gap != GAP_FORGOTTEN)
        feed->gap = link_call(feed->link, "daemon.stats", NULL, &stats) == STATUS_DONE &&
                            field_integer(stats, "forgotten") == 0
                        ? GAP_RESTART
                        : GAP_FORGOTTEN;
}

enum status feed_next(struct feed *feed, nanos wake, const struct timerd_event **event)
{
    struct link *link = feed->link;
    link->reconnects = true;
    enum status status;
    do
        status = link_next(link, wake, event);
    while (*event && (*event)->type == TIMERD_EVENT_FIRED && !sight(feed, *event));
    if (*event && (*event)->type == TIMERD_EVENT_DROPPED)
        feed->gap = GAP_FORGOTTEN;
    if (*event && (*event)->type == TIMERD_EVENT_RECONNECTED)
        note_reconnection(feed, (*event)->complete);
    if (!link->connection) {
        *event = NULL; /* it went with the connection */
        return STATUS_REFUSED;
    }
    return status == STATUS_NO_DAEMON ? STATUS_DONE : status;
}
