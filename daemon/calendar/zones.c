#include "daemon/calendar/zones.h"

#include <errno.h>
#include <stdlib.h>

#include "daemon/calendar/zone_file.h"
#include "proto/reader.h"

/* Only installed zones are kept, and tzdata has some 1,200 names. This is a backstop for a folder
 * in which links or case folding give a file endless names. */
enum {
    MOST_ZONES = 4096
};

struct entry {
    struct zone zone;
    bool missing;
};

struct zones {
    char *folder;
    char *local_file;
    struct entry **entries; /* sorted by name */
    size_t count;
    bool changed; /* since zones_refresh last said so */
};

static void entry_free(struct entry *entry)
{
    if (!entry)
        return;
    tzif_free(&entry->zone.tzif);
    free(entry->zone.name);
    free(entry);
}

/* Sets `place` to where the entry is, or would go. */
static struct entry *find(const struct zones *zones, struct text name, size_t *place)
{
    size_t low = 0;
    size_t high = zones->count;
    while (low < high) {
        *place = low + (high - low) / 2;
        const struct text other = text_of(zones->entries[*place]->zone.name);
        const int order = name.length != other.length
                              ? (name.length < other.length ? -1 : 1)
                              : memcmp(name.bytes, other.bytes, name.length);
        if (order == 0)
            return zones->entries[*place];
        if (order < 0)
            high = *place;
        else
            low = *place + 1;
    }
    *place = low;
    return NULL;
}

/* Adds a missing zone. NULL if out of memory. */
static struct entry *insert(struct zones *zones, struct text name, size_t place)
{
    struct entry **entries = reallocarray(zones->entries, zones->count + 1, sizeof(struct entry *));
    if (!entries)
        return NULL;
    zones->entries = entries;
    struct entry *entry = calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (struct entry){.zone.name = strndup(name.bytes, name.length), .missing = true};
    if (!entry->zone.name) {
        entry_free(entry);
        return NULL;
    }
    memmove(entries + place + 1, entries + place,
            (zones->count++ - place) * sizeof(struct entry *));
    entries[place] = entry;
    return entry;
}

static void discard(struct zones *zones, size_t place)
{
    entry_free(zones->entries[place]);
    memmove(zones->entries + place, zones->entries + place + 1,
            (--zones->count - place) * sizeof(struct entry *));
}

/* The files under right/ count leap seconds, and stop where the list of those does. */
static bool is_allowed(struct text name)
{
    return zone_file_name_is_valid(name) && !read_literal(&name, "right/");
}

/* 0 or an errno. UTC needs no tzdata, and is also what a machine with no zone is in. */
static int read_zone(const struct zones *zones, const char *name, struct tzif *tzif)
{
    *tzif = (struct tzif){0};
    if (strcmp(name, "UTC") == 0)
        return 0;
    if (strcmp(name, "local") == 0) {
        const int error = zone_file_read(zones->local_file, tzif);
        return error == ENOENT ? 0 : error;
    }
    return is_allowed(text_of(name)) ? zone_file_read_in(zones->folder, name, tzif) : ENOENT;
}

/* 0 or an errno. A file that is gone or half written, as during an upgrade, leaves the old rules.
 */
static int load(const struct zones *zones, struct entry *entry, bool *changed)
{
    struct tzif tzif;
    const int error = read_zone(zones, entry->zone.name, &tzif);
    if (error != 0)
        return error;
    *changed = *changed || !tzif_equal(&tzif, &entry->zone.tzif);
    tzif_free(&entry->zone.tzif);
    entry->zone.tzif = tzif;
    entry->missing = false;
    return 0;
}

static const struct zone *refuse(struct text name, int error, struct fault *fault)
{
    name = text_excerpt(name);
    if (error == ENOMEM)
        (void)REFUSE_NO_MEMORY(fault);
    else if (error == ENOENT)
        fault_set(fault, FAULT_INVALID_PARAMS, NULL,
                  "unknown time zone \"%.*s\"; give \"local\", \"UTC\" or a name from the "
                  "system's tzdata, with its capitals, such as \"Europe/Berlin\" or "
                  "\"America/New_York\"",
                  TEXT_ARGS(name));
    else if (error == EBADMSG)
        fault_set(fault, FAULT_INVALID_PARAMS, NULL,
                  "the file of the time zone \"%.*s\" is damaged or is no zone file; name another "
                  "zone, or reinstall tzdata",
                  TEXT_ARGS(name));
    else
        fault_set(fault, error == EMFILE || error == ENFILE ? FAULT_LIMIT : FAULT_INTERNAL, NULL,
                  "cannot read the time zone \"%.*s\": %s", TEXT_ARGS(name), strerror(error));
    return NULL;
}

const struct zone *zones_get(struct zones *zones, struct text name, struct fault *fault)
{
    if (text_is_word(name, "UTC"))
        name = TEXT("UTC");
    size_t place;
    struct entry *entry = find(zones, name, &place);
    if (entry) {
        const int error = entry->missing ? load(zones, entry, &zones->changed) : 0;
        return error == 0 ? &entry->zone : refuse(name, error, fault);
    }

    if (!is_allowed(name))
        return refuse(name, ENOENT, fault);
    if (zones->count >= MOST_ZONES) {
        fault_set(fault, FAULT_LIMIT, NULL, "%d time zones are in use; name one of those",
                  MOST_ZONES);
        return NULL;
    }
    entry = insert(zones, name, place);
    if (!entry)
        return refuse(name, ENOMEM, fault);
    const int error = load(zones, entry, &(bool){false});
    if (error == 0)
        return &entry->zone;
    discard(zones, place);
    return refuse(name, error, fault);
}

const struct zone *zones_get_or_utc(struct zones *zones, struct text name, bool *missing)
{
    size_t place;
    struct entry *entry = find(zones, name, &place);
    if (!entry) {
        entry = insert(zones, name, place);
        if (!entry)
            return NULL;
        if (load(zones, entry, &(bool){false}) == ENOMEM) {
            discard(zones, place);
            return NULL;
        }
    }
    *missing = entry->missing;
    return &entry->zone;
}

bool zones_refresh(struct zones *zones)
{
    bool changed = zones->changed;
    zones->changed = false;
    for (size_t i = 0; i < zones->count; i++)
        load(zones, zones->entries[i], &changed);
    return changed;
}

struct zones *zones_new(const char *folder, const char *local_file)
{
    struct zones *zones = calloc(1, sizeof *zones);
    if (!zones)
        return NULL;
    zones->folder = strdup(folder);
    zones->local_file = strdup(local_file);
    /* Read now, so that the default zone never needs a free descriptor later. */
    bool missing;
    if (zones->folder && zones->local_file && zones_get_or_utc(zones, TEXT("local"), &missing))
        return zones;
    zones_free(zones);
    return NULL;
}

void zones_free(struct zones *zones)
{
    if (!zones)
        return;
    for (size_t i = 0; i < zones->count; i++)
        entry_free(zones->entries[i]);
    free(zones->entries);
    free(zones->folder);
    free(zones->local_file);
    free(zones);
}
