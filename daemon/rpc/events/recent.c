#include "daemon/rpc/events/recent.h"

#include "daemon/core/core.h"

/* Under a small --max-memory, recent firings must leave the timers most of it. */
#define SHARE_DIVISOR 8

/* Followed by the name and the line. */
struct header {
    uint64_t serial;
    nanos time;
    uint32_t name_length;
    uint32_t line_length;
};

void recent_init(struct recent *recent, struct space *space, nanos started)
{
    const struct core *core = space->core;
    const uint64_t share = core->memory.limit_each / SHARE_DIVISOR;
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

/* Gives the size of the entry. */
static size_t read_entry(const char *entry, struct remembered *firing)
{
    struct header header;
    memcpy(&header, entry, sizeof header);
    const char *name = entry + sizeof header;
    *firing = (struct remembered){header.serial,
                                  header.time,
                                  {name, header.name_length},
                                  {name + header.name_length, header.line_length}};
    return sizeof header + header.name_length + header.line_length;
}

static void note_forgotten(struct recent *recent, const struct remembered *firing)
{
    if (firing->serial > recent->forgotten_serial)
        recent->forgotten_serial = firing->serial;
    recent->forgotten_time = nanos_max(recent->forgotten_time, firing->time);
}

static void forget_oldest(struct recent *recent)
{
    struct remembered oldest;
    const size_t size = read_entry(spool_front(&recent->entries), &oldest);
    note_forgotten(recent, &oldest);
    recent->count--;
    recent->line_bytes -= oldest.line.length;
    quota_refund(recent->quota, size);
    spool_consume(&recent->entries, size);
    /* It left the cache thousands of firings ago, and the next firing will read it. */
    if (recent->count > 0)
        __builtin_prefetch(spool_front(&recent->entries));
}

void recent_add(struct recent *recent, const struct remembered *firing)
{
    const struct header header = {firing->serial, firing->time, (uint32_t)firing->name.length,
                                  (uint32_t)firing->line.length};
    const size_t size = sizeof header + header.name_length + header.line_length;
    char *entry = firing->line.bytes ? spool_extend(&recent->entries, size) : NULL;
    if (!entry) {
        note_forgotten(recent, firing);
        return;
    }
    memcpy(entry, &header, sizeof header);
    memcpy(entry + sizeof header, firing->name.bytes, header.name_length);
    memcpy(entry + sizeof header + header.name_length, firing->line.bytes, header.line_length);
    quota_force(recent->quota, size);
    recent->count++;
    recent->line_bytes += header.line_length;
    while (recent->count > LIMIT_RECENT_FIRINGS || recent->line_bytes > recent->most_bytes)
        forget_oldest(recent);
}

struct recent_cursor recent_start(const struct recent *recent)
{
    const struct chunk *first = recent->entries.first;
    return (struct recent_cursor){first, first ? first->start : 0};
}

bool recent_next(struct recent_cursor *cursor, struct remembered *firing)
{
    if (!cursor->chunk)
        return false;
    cursor->offset += read_entry(cursor->chunk->bytes + cursor->offset, firing);
    if (cursor->offset == cursor->chunk->end)
        *cursor = (struct recent_cursor){cursor->chunk->next, 0};
    return true;
}
