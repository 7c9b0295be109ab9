#include "daemon/record/cells.h"

#include "proto/scan.h"

static void pack_bytes(struct cells *cells, const void *bytes, size_t length)
{
    memcpy(cells->packed, bytes, length);
    cells->packed += length;
}

static void pack_text(struct cells *cells, struct text text)
{
    *cells->packed++ = text.bytes ? CELL_TEXT : CELL_NULL;
    if (!text.bytes)
        return;
    const uint32_t length = (uint32_t)text.length;
    pack_bytes(cells, &length, sizeof length);
    pack_bytes(cells, text.bytes, length);
}

void cells_refuse(struct cells *cells)
{
    if (!cells->spoilt)
        cells->spoilt = cells->column;
}

/* Steps to the next column. NULL unless it has a value of this type. */
static const struct cell *load(struct cells *cells, enum cell_type type)
{
    const struct cell *value = &cells->row->cells[cells->column++];
    const enum cell_type found = value->type;
    if (found != type && found != CELL_NULL)
        cells_refuse(cells);
    return found == type ? value : NULL;
}

void cells_integer(struct cells *cells, int64_t *value, int64_t usual, int64_t least, int64_t most)
{
    if (cells->packed) {
        *cells->packed++ = *value == usual ? CELL_NULL : CELL_INTEGER;
        const int64_t kept = nanos_max(least, nanos_min(*value, most));
        if (*value != usual)
            pack_bytes(cells, &kept, sizeof kept);
        return;
    }
    const struct cell *stored = load(cells, CELL_INTEGER);
    *value = stored ? stored->integer : usual;
    if (stored ? *value < least || *value > most : usual == NO_DEFAULT)
        cells_refuse(cells);
}

void cells_count(struct cells *cells, uint64_t *count, int64_t usual, int64_t most)
{
    int64_t number = *count < (uint64_t)most ? (int64_t)*count : most;
    cells_integer(cells, &number, usual, 0, most);
    *count = (uint64_t)number;
}

void cells_bits(struct cells *cells, uint64_t *bits)
{
    cells_integer(cells, (int64_t *)bits, 0, INT64_MIN, INT64_MAX);
}

void cells_bool(struct cells *cells, bool *value)
{
    int64_t number = *value;
    cells_integer(cells, &number, 0, 0, 1);
    *value = number != 0;
}

void cells_text(struct cells *cells, struct text *text, size_t longest)
{
    if (cells->packed) {
        pack_text(cells, *text);
        return;
    }
    const struct cell *stored = load(cells, CELL_TEXT);
    *text = (struct text){0};
    if (!stored)
        return;
    if (stored->text.bytes && stored->text.length <= longest)
        *text = stored->text;
    else
        cells_refuse(cells);
}

/* It goes out to clients as it is, so above all it must be UTF-8 on one line. */
static bool is_json_line(struct text json)
{
    for (size_t at = 0, length = 0; at < json.length; at += length) {
        const unsigned char byte = (unsigned char)json.bytes[at];
        length = byte < 0x80 ? 1 : utf8_length(json.bytes + at, json.length - at);
        if (length == 0 || byte < ' ')
            return false;
    }
    return scan_is_flawless(json);
}

void cells_json(struct cells *cells, struct text *json, size_t longest)
{
    cells_text(cells, json, longest);
    if (!cells->packed && json->bytes && !is_json_line(*json))
        cells_refuse(cells);
}

static struct text namespace_prefix(enum space_kind kind)
{
    return kind == SPACE_USER ? TEXT("user:") : TEXT("group:");
}

#define NAMESPACE_BYTES sizeof "group:4294967295"

static struct text spell_namespace(struct space_key key, char room[NAMESPACE_BYTES])
{
    char *start = room + NAMESPACE_BYTES;
    do
        *--start = (char)('0' + key.id % 10);
    while ((key.id /= 10) > 0);
    const struct text prefix = namespace_prefix(key.kind);
    start -= prefix.length;
    memcpy(start, prefix.bytes, prefix.length);
    return (struct text){start, (size_t)(room + NAMESPACE_BYTES - start)};
}

void cells_namespace(struct cells *cells, struct space_key *key)
{
    char room[NAMESPACE_BYTES];
    if (cells->packed) {
        pack_text(cells, spell_namespace(*key, room));
        return;
    }
    struct text text;
    cells_text(cells, &text, NAMESPACE_BYTES);
    *key =
        (struct space_key){text.length > 0 && text.bytes[0] == 'g' ? SPACE_GROUP : SPACE_USER, 0};
    for (size_t at = namespace_prefix(key->kind).length; at < text.length; at++)
        key->id = key->id * 10 + (uint32_t)(text.bytes[at] - '0');
    /* Any other spelling would be a second key for one namespace. */
    if (!text_equal(text, spell_namespace(*key, room)))
        cells_refuse(cells);
}

static bool is_word(struct text text, const char *word)
{
    return text_equal(text, (struct text){word, strlen(word)});
}

unsigned cells_word(struct cells *cells, unsigned value, const char *const words[], size_t count)
{
    if (cells->packed) {
        pack_text(cells, text_of(words[value][0] ? words[value] : NULL));
        return value;
    }
    struct text word;
    cells_text(cells, &word, SIZE_MAX);
    for (unsigned each = 0; each < count; each++)
        if (is_word(word, words[each]))
            return each;
    cells_refuse(cells);
    return 0;
}

static void pack_flags(struct cells *cells, const struct flag flags[], size_t count)
{
    char words[128];
    char *end = words;
    for (size_t i = 0; i < count; i++)
        if (*flags[i].is_set)
            end = stpcpy(stpcpy(end, end > words ? " " : ""), flags[i].word);
    pack_text(cells, (struct text){end > words ? words : NULL, (size_t)(end - words)});
}

void cells_flags(struct cells *cells, const struct flag flags[], size_t count)
{
    if (cells->packed) {
        pack_flags(cells, flags, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        *flags[i].is_set = false;
    struct text words;
    cells_text(cells, &words, SIZE_MAX);
    for (size_t at = 0; at < words.length;) {
        const char *start = words.bytes + at;
        const char *space = memchr(start, ' ', words.length - at);
        const struct text word = {start, space ? (size_t)(space - start) : words.length - at};
        size_t i = 0;
        while (i < count && !is_word(word, flags[i].word))
            i++;
        if (i < count)
            *flags[i].is_set = true;
        else
            cells_refuse(cells);
        at += word.length + 1;
    }
}
