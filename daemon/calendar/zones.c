#include "daemon/calendar/zones.h"

#include <errno.h>
#include <stdlib.h>

#include "daemon/calendar/zone_file.h"
#include "proto/reader.h"
#include "proto/zone_name.h"

/* Only installed zones are kept, and tzdata has some 1,200 names. This is a backstop for a folder
 * in which links or case folding give a file endless names. */
enum {
    MOST_ZONES = 4096
};

struct zones {
    char *folder;
    char *local_file;
    struct zone **entries; /* sorted by name */
    size_t count;
    bool changed; /* since zones_refresh last said so */
};

static void free_zone(struct zone *zone)
{
    if (!zone)
        return;
    tzif_free(&zone->tzif);
    free(zone->name);
    free(zone);
}

/* Sets `place` to where the zone is, or would go. */
static struct zone *find(const struct zones *zones, struct text name, size_t *place)
{
    size_t low = 0;
    size_t high = zones->count;
    while (low < high) {
        *place = low + (high - low) / 2;
        const struct text other = text_of(zones->entries[*place]->name);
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
static struct zone *insert(struct zones *zones, struct text name, size_t place)
{
    struct zone **entries = reallocarray(zones->entries, zones->count + 1, sizeof(struct zone *));
    if (!entries)
        return NULL;
    zones->entries = entries;
    struct zone *zone = calloc(1, sizeof *zone);
    if (!zone)
        return NULL;
    *zone = (struct zone){.name = strndup(name.bytes, name.length), .is_missing = true};
    if (!zone->name) {
        free_zone(zone);
        return NULL;
    }
    memmove(entries + place + 1, entries + place, (zones->count++ - place) * sizeof(struct zone *));
    entries[place] = zone;
    return zone;
}

static void discard(struct zones *zones, size_t place)
{
    free_zone(zones->entries[place]);
    memmove(zones->entries + place, zones->entries + place + 1,
            (--zones->count - place) * sizeof(struct zone *));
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
    return zone_file_name_is_valid(text_of(name)) ? zone_file_read_in(zones->folder, name, tzif)
                                                  : ENOENT;
}

/* 0 or an errno. A file that is gone or half written, as during an upgrade, leaves the old rules.
 */
static int load(const struct zones *zones, struct zone *zone, bool *changed)
{
    struct tzif tzif;
    const int error = read_zone(zones, zone->name, &tzif);
    if (error != 0)
        return error;
    *changed = *changed || !tzif_equal(&tzif, &zone->tzif);
    tzif_free(&zone->tzif);
    zone->tzif = tzif;
    zone->is_missing = false;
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
    else if (error == ENOTSUP)
        fault_set(fault, FAULT_INVALID_PARAMS, NULL,
                  "the time zone \"%.*s\" is one of those under right/, which count leap seconds "
                  "and so disagree with Unix time; name the plain zone in tz, such as "
                  "\"Europe/Berlin\"",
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

/* 0 or an errno. Rules that count leap seconds also stop where the list of those does, so they are
 * good only for timers that have them already. */
static int load_for_new_use(struct zones *zones, struct zone *zone, bool *changed)
{
    const int error = zone->is_missing ? load(zones, zone, changed) : 0;
    return error == 0 && zone->tzif.counts_leap_seconds ? ENOTSUP : error;
}

const struct zone *zones_get(struct zones *zones, struct text name, struct fault *fault)
{
    if (text_is_word(name, "UTC"))
        name = TEXT("UTC");
    size_t place;
    struct zone *zone = find(zones, name, &place);
    if (zone) {
        const int error = load_for_new_use(zones, zone, &zones->changed);
        return error == 0 ? zone : refuse(name, error, fault);
    }

    if (!zone_file_name_is_valid(name))
        return refuse(name, ENOENT, fault);
    if (zones->count >= MOST_ZONES) {
        fault_set(fault, FAULT_LIMIT, NULL, "%d time zones are in use; name one of those",
                  MOST_ZONES);
        return NULL;
    }
    zone = insert(zones, name, place);
    if (!zone)
        return refuse(name, ENOMEM, fault);
    const int error = load_for_new_use(zones, zone, &(bool){false});
    if (error == 0)
        return zone;
    discard(zones, place);
    return refuse(name, error, fault);
}

const struct zone *zones_get_or_utc(struct zones *zones, struct text name, bool *missing)
{
    size_t place;
    struct zone *zone = find(zones, name, &place);
    if (!zone) {
        zone = insert(zones, name, place);
        if (!zone)
            return NULL;
        if (load(zones, zone, &(bool){false}) == ENOMEM) {
            discard(zones, place);
            return NULL;
        }
    }
    *missing = zone->is_missing;
    return zone;
}

const struct zone *zones_get_in_any_case(struct zones *zones, struct text name, bool is_stored,
                                         struct fault *fault)
{
    char spelled[ZONE_NAME_BYTES + 1] = "";
    size_t place;
    if (!find(zones, name, &place) && zone_file_name_is_valid(name)) {
        memcpy(spelled, name.bytes, name.length);
        zone_name_mend_case(zones->folder, spelled);
        name.bytes = spelled;
    }
    if (!is_stored || !zone_file_name_is_valid(name))
        return zones_get(zones, name, fault);
    const struct zone *zone = zones_get_or_utc(zones, name, &(bool){false});
    return zone ? zone : refuse(name, ENOMEM, fault);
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
        free_zone(zones->entries[i]);
    free(zones->entries);
    free(zones->folder);
    free(zones->local_file);
    free(zones);
}
