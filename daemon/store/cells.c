#include "daemon/store/cells.h"

#include "proto/scan.h"

/* Every version of SQLite's JSON parser goes at least this deep. */
#define SQLITE_JSON_DEPTH 999

static void pack_bytes(struct cells *cells, const void *bytes, size_t length)
{
    memcpy(cells->packed, bytes, length);
    cells->packed += length;
}

static void pack_text(struct cells *cells, struct text text)
{
    *cells->packed++ = text.bytes ? SQLITE_TEXT : SQLITE_NULL;
    if (!text.bytes)
        return;
    const uint32_t length = (uint32_t)text.length;
    pack_bytes(cells, &length, sizeof length);
    pack_bytes(cells, text.bytes, length);
}

void cells_bind(const char *packed, int count, sqlite3_stmt *statement, int first)
{
    for (int parameter = first; parameter < first + count; parameter++) {
        const char type = *packed++;
        if (type == SQLITE_INTEGER) {
            int64_t value;
            memcpy(&value, packed, sizeof value);
            sqlite3_bind_int64(statement, parameter, value);
            packed += sizeof value;
        } else if (type == SQLITE_TEXT) {
            uint32_t length;
            memcpy(&length, packed, sizeof length);
            packed += sizeof length;
            sqlite3_bind_text(statement, parameter, packed, (int)length, SQLITE_STATIC);
            packed += length;
        } else {
            sqlite3_bind_null(statement, parameter);
        }
    }
}

int64_t cells_first_integer(const char *packed)
{
    int64_t value;
    memcpy(&value, packed + 1, sizeof value);
    return value;
}

void cells_refuse(struct cells *cells)
{
    if (!cells->spoilt)
        cells->spoilt = sqlite3_column_name(cells->row, cells->column - 1);
}

/* Steps to the next column. NULL unless it has a value of this type. */
static sqlite3_value *load(struct cells *cells, int type)
{
    sqlite3_value *value = sqlite3_column_value(cells->row, cells->column++);
    const int found = sqlite3_value_type(value);
    if (found != type && found != SQLITE_NULL)
        cells_refuse(cells);
    return found == type ? value : NULL;
}

void cells_integer(struct cells *cells, int64_t *value, int64_t usual, int64_t least, int64_t most)
{
    if (cells->packed) {
        *cells->packed++ = *value == usual ? SQLITE_NULL : SQLITE_INTEGER;
        if (*value != usual)
            pack_bytes(cells, value, sizeof *value);
        return;
    }
    sqlite3_value *stored = load(cells, SQLITE_INTEGER);
    *value = stored ? sqlite3_value_int64(stored) : usual;
    if (stored ? *value < least || *value > most : usual == NO_DEFAULT)
        cells_refuse(cells);
}

void cells_count(struct cells *cells, uint64_t *count, int64_t usual, int64_t most)
{
    cells_integer(cells, (int64_t *)count, usual, 0, most);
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
    sqlite3_value *stored = load(cells, SQLITE_TEXT);
    *text = (struct text){0};
    if (!stored)
        return;
    const char *bytes = (const char *)sqlite3_value_text(stored);
    const size_t length = (size_t)sqlite3_value_bytes(stored);
    if (bytes && length <= longest)
        *text = (struct text){bytes, length};
    else
        cells_refuse(cells);
}

static bool sqlite_finds_valid(sqlite3 *db, struct text json)
{
    sqlite3_stmt *query = NULL;
    bool is_refuted = false;
    if (sqlite3_prepare_v2(db, "SELECT json_valid(?)", -1, &query, NULL) == SQLITE_OK) {
        sqlite3_bind_text(query, 1, json.bytes, (int)json.length, SQLITE_STATIC);
        is_refuted = sqlite3_step(query) == SQLITE_ROW && !sqlite3_column_int(query, 0);
    }
    sqlite3_finalize(query);
    return !is_refuted;
}

/* It goes out to clients as it is, so above all it must be UTF-8 on one line. */
static bool is_json_line(sqlite3 *db, struct text json)
{
    size_t containers = 0;
    for (size_t at = 0, length = 0; at < json.length; at += length) {
        const unsigned char byte = (unsigned char)json.bytes[at];
        length = byte < 0x80 ? 1 : utf8_length(json.bytes + at, json.length - at);
        if (length == 0 || byte < ' ')
            return false;
        containers += byte == '[' || byte == '{';
    }
    /* The scanner is quick, but gives up on the corners of JSON as well as on errors. */
    struct scanner scanner = scanner_of(json);
    if (scan_value(&scanner).bytes && scan_finished(&scanner))
        return true;
    return containers > SQLITE_JSON_DEPTH || sqlite_finds_valid(db, json);
}

void cells_json(struct cells *cells, struct text *json, size_t longest)
{
    cells_text(cells, json, longest);
    if (!cells->packed && json->bytes && !is_json_line(sqlite3_db_handle(cells->row), *json))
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
