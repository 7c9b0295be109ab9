/* The bytes are kept in a ring, where offset N lies at N modulo the capacity. They are repaired on
 * the way in, so any cut between characters is valid UTF-8. What fits in a message depends on how
 * many bytes JSON must escape, so a piece is tried, and shortened until it fits. */
#include "client/runner/transcript.h"

#include <sys/mman.h>

#include "client/common/json.h"
#include "client/common/output.h"
#include "proto/emit.h"

/* No byte takes more in JSON than the six of "\u0000". */
#define LONGEST_ESCAPE 6
/* However much of the head must be escaped, the tail keeps most of a result. */
#define LONGEST_HEAD_JSON (2 * KIB)

bool transcript_open(struct transcript *transcript, size_t capacity)
{
    void *ring = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ring == MAP_FAILED)
        return false;
    madvise(ring, capacity, MADV_DONTFORK);
    *transcript = (struct transcript){.ring = ring, .capacity = capacity};
    return true;
}

void transcript_bequeath(const struct transcript *transcript)
{
    if (transcript->ring)
        madvise(transcript->ring, transcript->capacity, MADV_DOFORK);
}

void transcript_close(struct transcript *transcript)
{
    if (transcript->ring)
        munmap(transcript->ring, transcript->capacity);
    *transcript = (struct transcript){0};
}

static bool continues_character(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

static size_t place_of(const struct transcript *transcript, int64_t offset)
{
    return (size_t)((uint64_t)offset % transcript->capacity);
}

static void append(struct transcript *transcript, struct text raw)
{
    AUTO(buffer) repaired = {0};
    add_repaired(&repaired, raw);
    for (size_t done = 0; done < repaired.length;) {
        const size_t place = place_of(transcript, transcript->length);
        const size_t room = transcript->capacity - place;
        const size_t size = repaired.length - done < room ? repaired.length - done : room;
        memcpy(transcript->ring + place, repaired.bytes + done, size);
        for (size_t i = 0;
             i < size && transcript->length + (int64_t)i < (int64_t)sizeof transcript->head; i++)
            transcript->head[transcript->length + (int64_t)i] = repaired.bytes[done + i];
        transcript->length += (int64_t)size;
        done += size;
    }
}

/* How many bytes at the end are only the start of a character. */
static size_t count_unfinished(struct text text)
{
    for (size_t count = 1; count <= 3 && count <= text.length; count++) {
        const uint8_t byte = (uint8_t)text.bytes[text.length - count];
        const size_t needed = 1U + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
        if (!continues_character((char)byte))
            return count < needed ? count : 0;
    }
    return 0;
}

void transcript_add(struct transcript *transcript, struct text output)
{
    AUTO(buffer) joined = {0};
    if (transcript->unfinished_length > 0) {
        buffer_add(&joined, (struct text){transcript->unfinished, transcript->unfinished_length});
        buffer_add(&joined, output);
        output = buffer_text(&joined);
    }
    transcript->unfinished_length = count_unfinished(output);
    output.length -= transcript->unfinished_length;
    memcpy(transcript->unfinished, output.bytes + output.length, transcript->unfinished_length);
    append(transcript, output);
}

void transcript_end(struct transcript *transcript)
{
    append(transcript, (struct text){transcript->unfinished, transcript->unfinished_length});
    transcript->unfinished_length = 0;
}

/* The first start of a character at `offset` or after it. */
static int64_t align(const struct transcript *transcript, int64_t offset)
{
    offset = offset < 0 ? 0 : offset;
    while (offset < transcript->length &&
           continues_character(transcript->ring[place_of(transcript, offset)]))
        offset++;
    return offset;
}

/* Puts the output from `start` to `end`. If that is too much, it puts nothing, and returns how many
 * bytes at least must be left out. */
static int64_t try_put(const struct transcript *transcript, struct buffer *object, int64_t start,
                       int64_t end, bool with_offset)
{
    char bytes[LIMIT_RESULT_BYTES];
    for (int64_t at = start; at < end; at++)
        bytes[at - start] = transcript->ring[place_of(transcript, at)];
    const size_t before = object->length;
    if (with_offset)
        put_integer(object, "offset", start);
    put_key(object, "output");
    emit_string(object, (struct text){bytes, (size_t)(end - start)});
    const size_t size = object->length + strlen("}");
    if (size <= LIMIT_RESULT_BYTES || object->failed)
        return 0;
    object->length = before;
    return (int64_t)((size - LIMIT_RESULT_BYTES + LONGEST_ESCAPE - 1) / LONGEST_ESCAPE);
}

static int64_t put_end_of_output(const struct transcript *transcript, struct buffer *object)
{
    int64_t start = align(transcript, transcript->length - (int64_t)TRANSCRIPT_TAIL_BYTES);
    for (int64_t excess;
         (excess = try_put(transcript, object, start, transcript->length, start > 0));)
        start = align(transcript, start + excess);
    return start;
}

static void put_head(const struct transcript *transcript, struct buffer *object, int64_t end)
{
    put_key(object, "output_head");
    const size_t before = object->length;
    for (size_t size = end < (int64_t)TRANSCRIPT_HEAD_BYTES ? (size_t)end : TRANSCRIPT_HEAD_BYTES;;
         size /= 2) {
        while (continues_character(transcript->head[size]))
            size--;
        object->length = before;
        emit_string(object, (struct text){transcript->head, size});
        if (object->length - before <= LONGEST_HEAD_JSON)
            return;
    }
}

int64_t transcript_put_tail(const struct transcript *transcript, struct buffer *object)
{
    const size_t before = object->length;
    const int64_t start = put_end_of_output(transcript, object);
    if (start == 0)
        return 0;
    object->length = before;
    put_head(transcript, object, start);
    return put_end_of_output(transcript, object);
}

int64_t transcript_put_piece(const struct transcript *transcript, struct buffer *object,
                             int64_t from)
{
    const int64_t length = transcript->length;
    const int64_t oldest = length - (int64_t)transcript->capacity;
    const int64_t tail = length - (int64_t)TRANSCRIPT_TAIL_BYTES;
    from = align(transcript, from < oldest ? oldest : from);
    int64_t start = align(transcript, tail < from ? tail : from);
    /* Aligning adds at most three bytes. */
    const int64_t furthest = start + (int64_t)LIMIT_RESULT_BYTES - 3;
    int64_t end = furthest < length ? align(transcript, furthest) : length;
    for (int64_t excess; (excess = try_put(transcript, object, start, end, true));) {
        if (start < from)
            start = align(transcript, start + excess < from ? start + excess : from);
        else
            end = align(transcript, end - excess - 3);
    }
    return end;
}
