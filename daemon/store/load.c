/* Every relation is read once, in the order of its key, with one row of each in hand. A timer's
 * rows all begin with its id, so they come up together, as in a merge join. The other relations
 * are restored first, because timers refer to them. The first row that cannot be right ends the
 * load. */
#include "daemon/store/load.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <syslog.h>

#include "daemon/core/requests/restore.h"
#include "daemon/record/assemble.h"

#define MISSING_ZONES_LOGGED 16

struct loader {
    struct backend *backend;
    const struct store_options *options;
    struct fault *fault;
    struct core *core;
    /* Each relation is read in the order of its key, so a timer's rows come up together. */
    struct row rows[RELATION_COUNT];
    struct assembly assembly;
    const struct zone *missing_zones[MISSING_ZONES_LOGGED];
    size_t missing_zone_count;
};

static bool advance(struct loader *loader, enum relation relation)
{
    return loader->backend->calls->read_row(loader->backend, relation, &loader->rows[relation],
                                            loader->fault);
}

static bool refuse_damage(const struct loader *loader, const char *detail)
{
    loader->backend->calls->blame_damage(loader->backend, detail, loader->fault);
    return false;
}

static bool open_relation(struct loader *loader, enum relation relation)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    assert(shape->columns <= MOST_COLUMNS);
    char detail[80];
    snprintf(detail, sizeof detail, "the table %s has the wrong columns", shape->name);
    return advance(loader, relation) &&
           (loader->rows[relation].count == shape->columns || refuse_damage(loader, detail));
}

/* Blames the row that the relation is at. */
static bool refuse_row(const struct loader *loader, enum relation relation, const char *why)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    const bool is_named = shape->column[0].type == CELL_TEXT;
    const struct cell *key = &loader->rows[relation].cells[is_named ? 1 : 0];
    char number[24] = "NULL";
    if (key->type == CELL_INTEGER)
        snprintf(number, sizeof number, "%" PRId64, key->integer);
    const struct text shown = text_excerpt(key->text.bytes ? key->text : text_of(number));
    struct fault detail;
    fault_set(&detail, FAULT_STORE_UNAVAILABLE, NULL, "in the table %s, the row with %s %.*s: %s",
              shape->name, is_named ? "name" : "id", TEXT_ARGS(shown), why);
    return refuse_damage(loader, detail.message);
}

static bool refuse_for_memory(const struct loader *loader)
{
    return REFUSE(loader->fault, FAULT_LIMIT, NULL,
                  "out of memory while loading the store %s; give timerd more",
                  loader->backend->name);
}

static bool check_kind_of_time(const struct loader *loader, bool is_fake_time)
{
    if (is_fake_time == loader->options->is_fake_time)
        return true;
    return REFUSE(loader->fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "the store %s was made under %s time. It was left as it is; %s --fake-time, or "
                  "choose another folder with --state-dir",
                  loader->backend->name, is_fake_time ? "fake" : "real",
                  is_fake_time ? "give" : "leave out");
}

static bool load_anchor(struct loader *loader, uint64_t least_mark)
{
    if (!loader->rows[RELATION_ANCHOR].exists)
        return refuse_damage(loader, "the table anchor is empty");
    struct footing footing;
    struct fault refusal;
    if (!assemble_footing(&loader->rows[RELATION_ANCHOR], &footing, &refusal))
        return refuse_row(loader, RELATION_ANCHOR, refusal.message);
    /* Every commit leaves a mark above 0, so a store with none is as it was made. */
    const bool is_used = footing.marks.serial > 0;
    if (is_used && !check_kind_of_time(loader, footing.is_fake_time))
        return false;

    struct core_options options = loader->options->core;
    options.anchor = is_used ? &footing.anchor : NULL;
    options.used.id = footing.marks.id > least_mark ? footing.marks.id : least_mark;
    options.used.serial = footing.marks.serial > least_mark ? footing.marks.serial : least_mark;
    loader->core = core_new(&options);
    return loader->core || refuse_for_memory(loader);
}

static void log_missing_zone(struct loader *loader, const struct zone *zone)
{
    for (size_t i = 0; i < loader->missing_zone_count; i++)
        if (loader->missing_zones[i] == zone)
            return;
    if (loader->missing_zone_count == MISSING_ZONES_LOGGED)
        return;
    loader->missing_zones[loader->missing_zone_count++] = zone;
    struct fault note;
    fault_set(&note, FAULT_NOT_FOUND, NULL,
              "the time zone %s is not installed; its timers follow UTC until it is",
              zone_name(zone));
    loader->options->log(LOG_WARNING, note.message);
}

/* Restores the record that the assembly has the rows of. `timer` is a run's, or else NULL. */
static bool load_record(struct loader *loader, enum relation head, const struct record *timer)
{
    struct assembly *assembly = &loader->assembly;
    struct fault refusal;
    assembly->head = head;
    assembly->rows[head] = &loader->rows[head];
    if (assemble_record(assembly, &refusal)) {
        if (assembly->zone_is_missing)
            log_missing_zone(loader, assembly->record.timer.spec.zone);
        if (timer) {
            assembly->record.space = timer->space;
            assembly->record.run.name = timer->timer.spec.name;
        }
        assembly->blamed = head;
        if (restore_record(loader->core, &assembly->record, &refusal))
            return true;
    }
    return refusal.kind == FAULT_LIMIT ? refuse_for_memory(loader)
                                       : refuse_row(loader, assembly->blamed, refusal.message);
}

/* The relation's row for this timer, or NULL. */
static const struct row *row_for(const struct loader *loader, enum relation relation, int64_t id)
{
    const struct row *row = &loader->rows[relation];
    return row->exists && row->cells[0].integer == id ? row : NULL;
}

/* A row whose timer is gone would hide all that follow it. */
static bool check_no_orphan(const struct loader *loader, int64_t before_id)
{
    for (enum relation relation = RELATION_TERMS; relation <= RELATION_RUNS; relation++)
        if (loader->rows[relation].exists && loader->rows[relation].cells[0].integer < before_id)
            return refuse_row(loader, relation, "there is no such timer");
    return true;
}

static bool load_runs(struct loader *loader, int64_t id)
{
    const struct record timer = loader->assembly.record;
    while (row_for(loader, RELATION_RUNS, id))
        if (!load_record(loader, RELATION_RUNS, &timer) || !advance(loader, RELATION_RUNS))
            return false;
    return true;
}

static bool load_timer(struct loader *loader)
{
    const int64_t id = loader->rows[RELATION_TIMERS].cells[0].integer;
    const struct row **rows = loader->assembly.rows;
    for (enum relation relation = RELATION_TERMS; relation < RELATION_RUNS; relation++)
        rows[relation] = row_for(loader, relation, id);
    if (!check_no_orphan(loader, id) || !load_record(loader, RELATION_TIMERS, NULL) ||
        (row_for(loader, RELATION_RUNS, id) && !load_runs(loader, id)))
        return false;
    for (enum relation relation = RELATION_TERMS; relation < RELATION_RUNS; relation++)
        if (rows[relation] && !advance(loader, relation))
            return false;
    return true;
}

static bool load_each(struct loader *loader, enum relation relation)
{
    while (loader->rows[relation].exists) {
        const bool loaded =
            relation == RELATION_TIMERS ? load_timer(loader) : load_record(loader, relation, NULL);
        if (!loaded || !advance(loader, relation))
            return false;
    }
    return true;
}

static bool load_relations(struct loader *loader, uint64_t least_mark)
{
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        if (!open_relation(loader, relation))
            return false;
    return load_anchor(loader, least_mark) && load_each(loader, RELATION_CLOCKS) &&
           load_each(loader, RELATION_PAUSED_GROUPS) && load_each(loader, RELATION_QUEUES) &&
           load_each(loader, RELATION_ACCOUNTS) && load_each(loader, RELATION_TIMERS) &&
           check_no_orphan(loader, INT64_MAX);
}

struct core *load_core(struct backend *backend, const struct store_options *options,
                       uint64_t least_mark, struct fault *fault)
{
    struct loader loader = {
        .backend = backend,
        .options = options,
        .fault = fault,
        .assembly = {.zones = options->zones, .keeps_missing_zone = true},
    };
    const bool loaded = load_relations(&loader, least_mark);
    backend->calls->end_reading(backend);
    assemble_free(&loader.assembly);
    if (!loaded) {
        core_free(loader.core);
        return NULL;
    }
    restore_end(loader.core);
    return loader.core;
}
