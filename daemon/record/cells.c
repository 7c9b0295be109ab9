#include "daemon/record/cells.h"

#include <inttypes.h>
#include <stdio.h>

#include "daemon/calendar/zones.h"
#include "daemon/core/state/space.h"
#include "proto/name.h"
#include "proto/scan.h"

#define NAMESPACE_BYTES sizeof "group:4294967295"

static int64_t nearest_in_range(const struct param *rule, int64_t number)
{
    /* The core's times saturate, so nearly any instant can be right. */
    if (rule->type == PARAM_INSTANT)
        return nanos_max(number, -NEVER);
    const int64_t most = rule->type == PARAM_DURATION  ? DURATION_MAX
                         : rule->type == PARAM_BOOLEAN ? 1
                                                       : rule->most;
    return nanos_max(rule->least, nanos_min(number, most));
}

static int64_t get_number(const struct column *column, const void *member)
{
    if (column->kind == MEMBER_COUNT && *(const uint64_t *)member > INT64_MAX)
        return INT64_MAX;
    if (column->size == sizeof(int64_t))
        return *(const int64_t *)member;
    return column->size == sizeof(int32_t) ? *(const int32_t *)member : *(const int8_t *)member;
}

static void set_number(const struct column *column, void *member, int64_t number)
{
    if (column->size == sizeof(int64_t))
        *(int64_t *)member = number;
    else if (column->size == sizeof(int32_t))
        *(int32_t *)member = (int32_t)number;
    else
        *(int8_t *)member = (int8_t)number;
}

static struct text namespace_prefix(enum space_kind kind)
{
    return kind == SPACE_USER ? TEXT("user:") : TEXT("group:");
}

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

/* Unlike mempcpy, this is inlined for a fixed length. */
static char *put(char *at, const void *bytes, size_t length)
{
    return (char *)memcpy(at, bytes, length) + length;
}

char *cells_pack_integer(char *packed, int64_t integer)
{
    *packed++ = CELL_INTEGER;
    return put(packed, &integer, sizeof integer);
}

static char *pack_text(char *packed, struct text text)
{
    const uint32_t length = (uint32_t)text.length;
    *packed++ = text.bytes ? CELL_TEXT : CELL_NULL;
    return text.bytes ? put(put(packed, &length, sizeof length), text.bytes, length) : packed;
}

static inline char *pack_number(char *packed, const struct param *rule, int64_t number)
{
    if (number == rule->fallback && !rule->is_required)
        return pack_text(packed, (struct text){0});
    return rule->words ? pack_text(packed, text_of(rule->words[number]))
                       : cells_pack_integer(packed, nearest_in_range(rule, number));
}

static char *pack_flags(char *packed, const struct flag *flags, const char *source)
{
    char words[256];
    char *end = words;
    for (const struct flag *flag = flags; flag->word; flag++)
        if (source[flag->offset])
            end = stpcpy(stpcpy(end, end > words ? " " : ""), flag->word);
    return pack_text(packed, (struct text){end > words ? words : NULL, (size_t)(end - words)});
}

static char *spell_field(char *at, const struct column *field, const char *entry)
{
    const struct param *rule = &field->rule;
    const int64_t number = get_number(field, entry + field->offset);
    if (number == rule->fallback && !rule->is_required)
        return stpcpy(at, "-");
    return rule->words ? stpcpy(at, rule->words[number])
                       : at + sprintf(at, "%" PRId64, nearest_in_range(rule, number));
}

static char *pack_list(char *packed, const struct list_shape *list, const void *member)
{
    const char *entry = *(const char *const *)member;
    const uint32_t count = *(const uint32_t *)((const char *)member + list->count_offset);
    char *const start = packed + 1 + sizeof(uint32_t);
    char *at = start;
    for (uint32_t i = 0; i < count; i++, entry += list->entry_size)
        for (int field = 0; field < list->field_count; field++) {
            if (at > start)
                *at++ = field == 0 ? ',' : ' ';
            at = spell_field(at, &list->fields[field], entry);
        }
    const uint32_t length = (uint32_t)(at - start);
    *packed = CELL_TEXT;
    memcpy(packed + 1, &length, sizeof length);
    return at;
}

static char *pack_cell(char *packed, const struct column *column, const void *member)
{
    char room[NAMESPACE_BYTES];
    const struct zone *const *zone = member;
    switch (column->kind) {
    case MEMBER_NUMBER:
    case MEMBER_COUNT:
        return pack_number(packed, &column->rule, get_number(column, member));
    case MEMBER_STRING:
        return pack_text(packed, text_of(*(const char *const *)member));
    case MEMBER_LIST:
        return pack_list(packed, column->list, member);
    case MEMBER_TEXT:
        return pack_text(packed, *(const struct text *)member);
    case MEMBER_CHARS:
        return pack_text(packed, (struct text){member, strnlen(member, column->size)});
    case MEMBER_FLAGS:
        return pack_flags(packed, column->flags, member);
    case MEMBER_NAMESPACE:
        return pack_text(packed, spell_namespace(*(const struct space_key *)member, room));
    default:
        return pack_text(packed, text_of(*zone ? zone_name(*zone) : NULL));
    }
}

char *cells_pack(char *packed, const struct column *columns, int count, const void *source)
{
    for (const struct column *column = columns; column < columns + count; column++)
        packed = pack_cell(packed, column, (const char *)source + column->offset);
    return packed;
}

static inline bool load_number(const struct cell *cell, const struct column *column, void *member)
{
    const struct param *rule = &column->rule;
    int64_t number = cell->type == CELL_INTEGER ? cell->integer : rule->fallback;
    if (cell->type == CELL_TEXT) {
        number = rule->least;
        while (rule->words[number] && !text_equal(cell->text, text_of(rule->words[number])))
            number++;
        if (!rule->words[number])
            return false;
    }
    set_number(column, member, number);
    return cell->type != CELL_INTEGER || number == nearest_in_range(rule, number);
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

/* The core checks the names that every record has. */
static bool is_sound_text(struct text text, const struct param *rule)
{
    struct fault unused;
    if (rule->type == PARAM_NAME)
        return rule->is_required ? text.length <= LIMIT_NAME_BYTES : name_check(text, &unused);
    return text.length >= (size_t)rule->least &&
           text.length <= (rule->most > 0 ? (size_t)rule->most : LIMIT_LINE_BYTES) &&
           (rule->type == PARAM_STRING || rule->type == PARAM_LINES || is_json_line(text));
}

/* Takes what comes before the separator, and that too, off the front of `rest`. */
static struct text take_until(struct text *rest, char separator)
{
    const char *end = memchr(rest->bytes, separator, rest->length);
    const struct text part = {rest->bytes, end ? (size_t)(end - rest->bytes) : rest->length};
    const size_t taken = part.length + (end != NULL);
    *rest = (struct text){rest->bytes + taken, rest->length - taken};
    return part;
}

static bool load_flags(struct text words, const struct flag *flags, char *target)
{
    for (const struct flag *flag = flags; flag->word; flag++)
        target[flag->offset] = false;
    while (words.length > 0) {
        const struct text word = take_until(&words, ' ');
        const struct flag *flag = flags;
        while (flag->word && !text_equal(word, text_of(flag->word)))
            flag++;
        if (!flag->word)
            return false;
        target[flag->offset] = true;
    }
    return true;
}

static bool load_namespace(struct text text, struct space_key *key)
{
    char room[NAMESPACE_BYTES];
    *key =
        (struct space_key){text.length > 0 && text.bytes[0] == 'g' ? SPACE_GROUP : SPACE_USER, 0};
    for (size_t at = namespace_prefix(key->kind).length; at < text.length; at++)
        key->id = key->id * 10 + (uint32_t)(text.bytes[at] - '0');
    /* Any other spelling would be a second key for one namespace. */
    return text_equal(text, spell_namespace(*key, room));
}

__attribute__((always_inline)) static inline bool
load_cell(const struct cell *cell, const struct column *column, void *member)
{
    const struct text text = cell->type == CELL_TEXT ? cell->text : (struct text){0};
    if (cell->type == CELL_NULL ? column->rule.is_required : cell->type != column->type)
        return cell->type == CELL_UNSAID;
    if (cell->type == CELL_TEXT && !text.bytes)
        return false;
    switch (column->kind) {
    case MEMBER_NUMBER:
    case MEMBER_COUNT:
        return load_number(cell, column, member);
    case MEMBER_TEXT:
        *(struct text *)member = text;
        return !text.bytes || is_sound_text(text, &column->rule);
    case MEMBER_STRING:
        *(const char **)member = text.bytes;
        return !text.bytes || is_sound_text(text, &column->rule);
    case MEMBER_LIST:
        return true;
    case MEMBER_CHARS:
        if (text.bytes && text.length <= column->size)
            memcpy(member, text.bytes, text.length);
        return text.length <= column->size;
    case MEMBER_FLAGS:
        return load_flags(text, column->flags, member);
    case MEMBER_NAMESPACE:
        return load_namespace(text, member);
    default:
        return text.length <= LIMIT_LINE_BYTES;
    }
}

const struct column *cells_load(const struct row *row, const struct column *columns, int count,
                                void *target)
{
    for (int i = 0; i < count; i++)
        if (!load_cell(&row->cells[i], &columns[i], (char *)target + columns[i].offset))
            return &columns[i];
    return NULL;
}

static bool load_field(struct text word, const struct column *field, char *entry)
{
    struct cell cell = {field->type, .text = word};
    if (text_equal(word, TEXT("-")))
        cell.type = CELL_NULL;
    else if (cell.type == CELL_INTEGER &&
             !(scan_is_flawless(word) && scan_integer(word, &cell.integer)))
        return false;
    return load_cell(&cell, field, entry + field->offset);
}

bool cells_load_list(struct text text, const struct list_shape *list, struct buffer *entries)
{
    for (entries->length = 0; text.length > 0; entries->length += list->entry_size) {
        struct text words = take_until(&text, ',');
        char *entry = buffer_room(entries, list->entry_size);
        if (!entry || entries->length == list->most * list->entry_size)
            return false;
        for (int i = 0; i < list->field_count; i++)
            if (!load_field(take_until(&words, ' '), &list->fields[i], entry))
                return false;
        if (words.length > 0)
            return false;
    }
    return true;
}
