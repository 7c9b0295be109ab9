#include "daemon/rpc/events/recent.h"

#include "daemon/core/requests/core.h"

/* Under a small memory limit, recent firings must leave the timers most of it. */
#define SHARE_DIVISOR 8

#define PASSED_AT_ONCE 128
#define PREFETCH_BYTES 1024

/* Followed by the name, the clock, the head and the payload. */
struct __attribute__((packed)) entry {
    uint64_t id;
    struct firing firing;
    uint32_t payload_length;
    uint8_t name_length;
    uint8_t clock_length;
    uint8_t head_length;
    char text[];
};

void recent_init(struct recent *recent, struct space *space, nanos started)
{
    const struct core *core = space->core;
    const struct quota_pool *pool = &core->memory;
    const uint64_t share =
        (pool->limit_each < pool->limit_total ? pool->limit_each : pool->limit_total) /
        SHARE_DIVISOR;
    *recent = (struct recent){
        .quota = &space->quota,
        .most_bytes = share < LIMIT_RECENT_BYTES ? (size_t)share : LIMIT_RECENT_BYTES,
        .forgotten_serial = core->first_serial,
        .forgotten_time = core->first_serial > 0 ? started : -NEVER,
    };
}

void recent_free(struct recent *recent)
{
    quota_refund(recent->quota, recent->entries.length);
    spool_clear(&recent->entries);
}

static size_t size_of(const struct entry *entry)
{
    return sizeof *entry + entry->name_length + entry->clock_length + entry->head_length +
           entry->payload_length;
}

static void note_forgotten(struct recent *recent, uint64_t serial, nanos time)
{
    if (serial > recent->forgotten_serial)
        recent->forgotten_serial = serial;
    recent->forgotten_time = nanos_max(recent->forgotten_time, time);
}

static void forget_oldest(struct recent *recent)
{
    const struct entry *oldest = (const struct entry *)spool_front(&recent->entries);
    const size_t size = size_of(oldest);
    note_forgotten(recent, oldest->firing.serial, oldest->firing.time);
    recent->count--;
    quota_refund(recent->quota, size);
    spool_consume(&recent->entries, size);
}

/* Firings cannot be refused, so when the daemon is full they push out their namespace's oldest. */
static void forget_excess(struct recent *recent, size_t added)
{
    const struct quota_pool *pool = recent->quota->pool;
    size_t most_bytes = recent->most_bytes;
    if (pool->used > pool->limit_total && recent->entries.length - added < most_bytes)
        most_bytes = recent->entries.length - added;
    while (recent->count > LIMIT_RECENT_FIRINGS || recent->entries.length > most_bytes)
        forget_oldest(recent);
}

void recent_forget_all(struct recent *recent)
{
    while (recent->count > 0 && !recent->is_being_read)
        forget_oldest(recent);
}

static char *copy(char *room, struct text text)
{
    return text.bytes ? mempcpy(room, text.bytes, text.length) : room;
}

void recent_add(struct recent *recent, const struct fired *fired)
{
    const size_t size = sizeof(struct entry) + fired->name.length + fired->clock.length +
                        fired->head.length + fired->payload.length;
    struct entry *entry = (struct entry *)spool_extend(&recent->entries, size);
    if (!entry) {
        note_forgotten(recent, fired->firing.serial, fired->firing.time);
        return;
    }
    entry->id = fired->id;
    entry->firing = fired->firing;
    entry->payload_length = (uint32_t)fired->payload.length;
    entry->name_length = (uint8_t)fired->name.length;
    entry->clock_length = (uint8_t)fired->clock.length;
    entry->head_length = (uint8_t)fired->head.length;
    copy(copy(copy(copy(entry->text, fired->name), fired->clock), fired->head), fired->payload);
    quota_force(recent->quota, size);
    recent->count++;
    if (!recent->is_being_read)
        forget_excess(recent, size);
}

struct recent_cursor recent_open(struct recent *recent)
{
    const struct chunk *first = recent->entries.first;
    recent->is_being_read = true;
    recent->bytes_when_opened = recent->entries.length;
    return (struct recent_cursor){first, first ? first->start : 0, recent->count};
}

void recent_close(struct recent *recent)
{
    recent->is_being_read = false;
    forget_excess(recent, recent_growth(recent));
}

static struct text text_or_absent(const char *bytes, size_t length)
{
    return (struct text){length > 0 ? bytes : NULL, length};
}

static struct fired fired_of(const struct entry *entry)
{
    const char *clock = entry->text + entry->name_length;
    const char *head = clock + entry->clock_length;
    return (struct fired){
        .id = entry->id,
        .name = {entry->text, entry->name_length},
        .clock = text_or_absent(clock, entry->clock_length),
        .head = text_or_absent(head, entry->head_length),
        .payload = text_or_absent(head + entry->head_length, entry->payload_length),
        .firing = entry->firing,
    };
}

/* Names that share a group differ late, so the last eight bytes of the head are tried first. */
static bool starts_with(const struct entry *entry, struct text head)
{
    const size_t word = sizeof(uint64_t);
    if (entry->name_length < head.length)
        return false;
    if (head.length >= word &&
        memcmp(entry->text + head.length - word, head.bytes + head.length - word, word) != 0)
        return false;
    return memcmp(entry->text, head.bytes, head.length) == 0;
}

bool recent_find(struct recent_cursor *cursor, uint64_t after_serial, struct text head,
                 struct fired *fired)
{
    if (cursor->offset == cursor->chunk->end)
        *cursor = (struct recent_cursor){cursor->chunk->next, 0, cursor->left};
    const char *at = cursor->chunk->bytes + cursor->offset;
    const char *end = cursor->chunk->bytes + cursor->chunk->end;
    const size_t most = cursor->left < PASSED_AT_ONCE ? cursor->left : PASSED_AT_ONCE;
    const struct entry *found = NULL;
    size_t passed = 0;
    for (; !found && passed < most && at < end; passed++) {
        const struct entry *entry = (const struct entry *)at;
        /* Each entry's place depends on the one before, so the processor cannot look ahead. */
        if (end - at > PREFETCH_BYTES)
            __builtin_prefetch(at + PREFETCH_BYTES);
        at += size_of(entry);
        if (starts_with(entry, head) && entry->firing.serial > after_serial)
            found = entry;
    }
    cursor->offset = (size_t)(at - cursor->chunk->bytes);
    cursor->left -= passed;
    if (found)
        *fired = fired_of(found);
    return found != NULL;
}
