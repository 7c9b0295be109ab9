#include "daemon/rpc/events/recent.h"

#include "daemon/core/core.h"

/* Under a small --max-memory, history must leave the timers most of it. */
#define SHARE_DIVISOR 8

/* Followed by the name and the line. */
struct header {
    uint64_t serial;
    nanos time;
    uint32_t name_length;
    uint32_t line_length;
};

void history_init(struct history *history, struct space *space, nanos started)
{
    const struct core *core = space->core;
    const uint64_t share = core->memory.limit_each / SHARE_DIVISOR;
    *history = (struct history){
        .quota = &space->quota,
        .most_bytes = share < LIMIT_HISTORY_BYTES ? (size_t)share : LIMIT_HISTORY_BYTES,
        .forgotten_serial = core->first_serial,
        .forgotten_time = core->first_serial > 0 ? started : -NEVER,
    };
}

void history_free(struct history *history)
{
    quota_refund(history->quota, history->entries.length);
    spool_clear(&history->entries);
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

static void note_forgotten(struct history *history, const struct remembered *firing)
{
    if (firing->serial > history->forgotten_serial)
        history->forgotten_serial = firing->serial;
    history->forgotten_time = nanos_max(history->forgotten_time, firing->time);
}

static void forget_oldest(struct history *history)
{
    struct remembered oldest;
    const size_t size = read_entry(spool_front(&history->entries), &oldest);
    note_forgotten(history, &oldest);
    history->count--;
    history->line_bytes -= oldest.line.length;
    quota_refund(history->quota, size);
    spool_consume(&history->entries, size);
    /* It left the cache thousands of firings ago, and the next firing will read it. */
    if (history->count > 0)
        __builtin_prefetch(spool_front(&history->entries));
}

void history_add(struct history *history, const struct remembered *firing)
{
    const struct header header = {firing->serial, firing->time, (uint32_t)firing->name.length,
                                  (uint32_t)firing->line.length};
    const size_t size = sizeof header + header.name_length + header.line_length;
    char *entry = firing->line.bytes ? spool_extend(&history->entries, size) : NULL;
    if (!entry) {
        note_forgotten(history, firing);
        return;
    }
    memcpy(entry, &header, sizeof header);
    memcpy(entry + sizeof header, firing->name.bytes, header.name_length);
    memcpy(entry + sizeof header + header.name_length, firing->line.bytes, header.line_length);
    quota_force(history->quota, size);
    history->count++;
    history->line_bytes += header.line_length;
    while (history->count > LIMIT_HISTORY_FIRINGS || history->line_bytes > history->most_bytes)
        forget_oldest(history);
}

struct history_cursor history_start(const struct history *history)
{
    const struct chunk *first = history->entries.first;
    return (struct history_cursor){first, first ? first->start : 0};
}

bool history_next(struct history_cursor *cursor, struct remembered *firing)
{
    if (!cursor->chunk)
        return false;
    cursor->offset += read_entry(cursor->chunk->bytes + cursor->offset, firing);
    if (cursor->offset == cursor->chunk->end)
        *cursor = (struct history_cursor){cursor->chunk->next, 0};
    return true;
}
