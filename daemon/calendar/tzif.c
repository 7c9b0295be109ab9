#include "daemon/calendar/tzif.h"

#include <errno.h>
#include <stdlib.h>

#include "proto/reader.h"

enum {
    HEADER_BYTES = 44,
    VERSION_AT = 4,
    COUNTS_AT = 20,
    TYPE_BYTES = 6,
    CORRECTION_BYTES = 4,
};

/* Earlier than zic's "big bang" of -2^59, and far enough from overflow to do sums with. */
#define TIME_BOUND (INT64_C(1) << 60)

/* The sections of one data block, each checked to lie within the file. */
struct block {
    bool has_successor;
    size_t time_bytes;
    struct text times;
    struct text type_indexes;
    struct text types;
    struct text leaps;
};

/* A signed big-endian number. */
static int64_t number_at(struct text section, size_t at, size_t size)
{
    uint64_t number = (uint8_t)section.bytes[at] >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (uint8_t)section.bytes[at + i];
    return (int64_t)number;
}

static bool read_section(struct text *rest, int64_t count, size_t item_bytes, struct text *section)
{
    if (count < 0 || (uint64_t)count > rest->length / item_bytes)
        return false;
    *section = read_bytes(rest, (size_t)count * item_bytes);
    return true;
}

static bool read_block(struct text *rest, size_t time_bytes, struct block *block)
{
    enum {
        UT_FLAGS,
        STANDARD_FLAGS,
        LEAPS,
        TIMES,
        TYPES,
        NAME_BYTES,
        COUNTS
    };
    if (rest->length < HEADER_BYTES || memcmp(rest->bytes, "TZif", 4) != 0)
        return false;
    const struct text header = read_bytes(rest, HEADER_BYTES);
    int64_t counts[COUNTS];
    for (size_t i = 0; i < COUNTS; i++)
        counts[i] = number_at(header, COUNTS_AT + 4 * i, 4);

    *block =
        (struct block){.has_successor = header.bytes[VERSION_AT] != '\0', .time_bytes = time_bytes};
    struct text unused;
    return counts[TYPES] > 0 && read_section(rest, counts[TIMES], time_bytes, &block->times) &&
           read_section(rest, counts[TIMES], 1, &block->type_indexes) &&
           read_section(rest, counts[TYPES], TYPE_BYTES, &block->types) &&
           read_section(rest, counts[NAME_BYTES], 1, &unused) &&
           read_section(rest, counts[LEAPS], time_bytes + CORRECTION_BYTES, &block->leaps) &&
           read_section(rest, counts[STANDARD_FLAGS], 1, &unused) &&
           read_section(rest, counts[UT_FLAGS], 1, &unused);
}

static bool offset_of_type(const struct block *block, size_t type, int32_t *offset)
{
    if (type >= block->types.length / TYPE_BYTES)
        return false;
    *offset = (int32_t)number_at(block->types, type * TYPE_BYTES, 4);
    return *offset >= -ZONE_OFFSET_MAX && *offset <= ZONE_OFFSET_MAX;
}

/* Also leaves the offset after the last transition in the rule, for a file with no footer. */
static bool fill_spans(const struct block *block, struct tzif *tzif)
{
    int32_t offset;
    if (!offset_of_type(block, 0, &offset))
        return false;
    struct text leaps = block->leaps;
    int64_t leap_seconds = 0;
    for (size_t i = 0; i < tzif->span_count; i++) {
        const int64_t time = number_at(block->times, i * block->time_bytes, block->time_bytes);
        if (time < -TIME_BOUND || time > TIME_BOUND)
            return false;
        /* The files under right/ count leap seconds, which Unix time does not. */
        while (leaps.length > 0 && number_at(leaps, 0, block->time_bytes) <= time) {
            leap_seconds = number_at(leaps, block->time_bytes, CORRECTION_BYTES);
            read_bytes(&leaps, block->time_bytes + CORRECTION_BYTES);
        }
        tzif->spans[i] = (struct zone_span){time - leap_seconds, offset};
        if ((i > 0 && tzif->spans[i].end <= tzif->spans[i - 1].end) ||
            !offset_of_type(block, (uint8_t)block->type_indexes.bytes[i], &offset))
            return false;
    }
    tzif->rule.standard_offset = offset;
    return true;
}

static bool read_footer(struct text rest, struct zone_rule *rule)
{
    if (!read_byte(&rest, '\n'))
        return false;
    const struct text footer = read_part(&rest, '\n');
    return rest.bytes && (footer.length == 0 || zone_rule_parse(footer, rule));
}

int tzif_parse(struct text file, struct tzif *tzif)
{
    *tzif = (struct tzif){0};
    struct block block;
    if (!read_block(&file, 4, &block))
        return EBADMSG;
    /* From version 2 on, the first block is only there for old readers. */
    const bool has_footer = block.has_successor;
    if (has_footer && !read_block(&file, 8, &block))
        return EBADMSG;

    tzif->counts_leap_seconds = block.leaps.length > 0;
    if (block.type_indexes.length > 0) {
        tzif->spans = calloc(block.type_indexes.length, sizeof *tzif->spans);
        if (!tzif->spans)
            return ENOMEM;
        tzif->span_count = block.type_indexes.length;
    }
    if (fill_spans(&block, tzif) && (!has_footer || read_footer(file, &tzif->rule)))
        return 0;
    tzif_free(tzif);
    return EBADMSG;
}

void tzif_free(struct tzif *tzif)
{
    free(tzif->spans);
    *tzif = (struct tzif){0};
}

bool tzif_equal(const struct tzif *a, const struct tzif *b)
{
    if (a->span_count != b->span_count)
        return false;
    for (size_t i = 0; i < a->span_count; i++)
        if (a->spans[i].end != b->spans[i].end || a->spans[i].offset != b->spans[i].offset)
            return false;
    return zone_rule_equal(&a->rule, &b->rule);
}
