#include "daemon/store/load.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <syslog.h>

#include "daemon/core/restore.h"

#define MISSING_ZONES_LOGGED 16

struct loader {
    struct backend *backend;
    const struct store_options *options;
    struct fault *fault;
    struct core *core;
    /* Each relation is read in the order of its key, so a timer's rows come up together. */
    struct row rows[RELATION_COUNT];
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
    const struct cell *key = &loader->rows[relation].cells[shape->is_named ? 1 : 0];
    char number[24] = "NULL";
    if (key->type == CELL_INTEGER)
        snprintf(number, sizeof number, "%" PRId64, key->integer);
    const struct text shown = text_excerpt(key->text.bytes ? key->text : text_of(number));
    struct fault detail;
    fault_set(&detail, FAULT_STORE_UNAVAILABLE, NULL, "in the table %s, the row with %s %.*s: %s",
              shape->name, shape->is_named ? "name" : "id", TEXT_ARGS(shown), why);
    return refuse_damage(loader, detail.message);
}

static bool check_cells(const struct loader *loader, enum relation relation,
                        const struct cells *cells)
{
    if (!cells->spoilt)
        return true;
    char why[96];
    snprintf(why, sizeof why, "its %s cannot be right", cells->spoilt);
    return refuse_row(loader, relation, why);
}

static bool refuse_for_memory(const struct loader *loader)
{
    return REFUSE(loader->fault, FAULT_LIMIT, NULL,
                  "out of memory while loading the store %s; give timerd more",
                  loader->backend->name);
}

static bool restore(const struct loader *loader, enum relation relation,
                    const struct record *record)
{
    struct fault refusal;
    if (restore_record(loader->core, record, &refusal))
        return true;
    return refusal.kind == FAULT_LIMIT ? refuse_for_memory(loader)
                                       : refuse_row(loader, relation, refusal.message);
}

static bool load_anchor(struct loader *loader, uint64_t least_mark)
{
    if (!loader->rows[RELATION_ANCHOR].exists)
        return refuse_damage(loader, "the table anchor is empty");
    struct footing footing = {0};
    struct cells cells = {.row = &loader->rows[RELATION_ANCHOR]};
    rows_anchor(&cells, &footing);
    if (!check_cells(loader, RELATION_ANCHOR, &cells))
        return false;

    struct core_options options = loader->options->core;
    /* Every commit leaves a mark above 0, so these are the zeros that a store is made with. */
    options.anchor = footing.marks.serial > 0 ? &footing.anchor : NULL;
    options.used.id = footing.marks.id > least_mark ? footing.marks.id : least_mark;
    options.used.serial = footing.marks.serial > least_mark ? footing.marks.serial : least_mark;
    loader->core = core_new(&options);
    return loader->core || refuse_for_memory(loader);
}

static bool load_clock(struct loader *loader)
{
    struct record record = {.kind = RECORD_CLOCK, .clock.spec.lifetime = LIFETIME_DURABLE};
    struct cells cells = {.row = &loader->rows[RELATION_CLOCKS]};
    rows_clock(&cells, &record);
    return check_cells(loader, RELATION_CLOCKS, &cells) &&
           restore(loader, RELATION_CLOCKS, &record);
}

static bool load_paused_group(struct loader *loader)
{
    struct record record = {.kind = RECORD_GROUP_PAUSED};
    struct cells cells = {.row = &loader->rows[RELATION_PAUSED_GROUPS]};
    rows_paused_group(&cells, &record);
    return check_cells(loader, RELATION_PAUSED_GROUPS, &cells) &&
           restore(loader, RELATION_PAUSED_GROUPS, &record);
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

static bool read_dates(struct loader *loader, struct timer_spec *spec, struct text zone,
                       struct calendar *calendar)
{
    if (zone.bytes) {
        bool is_missing = false;
        spec->zone = zones_get_or_utc(loader->options->zones, zone, &is_missing);
        if (!spec->zone)
            return refuse_for_memory(loader);
        if (is_missing)
            log_missing_zone(loader, spec->zone);
    }
    const bool has_dates = spec->start == START_CRON || spec->start == START_CALENDAR;
    if (has_dates != (spec->expression.bytes != NULL) || (has_dates && !spec->zone))
        return refuse_row(loader, RELATION_TIMERS, "its start, expression and zone do not agree");
    if (!has_dates)
        return true;

    struct fault refusal;
    struct text zone_in_expression;
    spec->calendar = calendar;
    const bool parsed =
        spec->start == START_CRON
            ? calendar_parse_cron(spec->expression, calendar, &refusal)
            : calendar_parse_systemd(spec->expression, calendar, &zone_in_expression, &refusal);
    return parsed || refuse_row(loader, RELATION_SCHEDULES, refusal.message);
}

/* The relation's row for this timer, or NULL. */
static const struct row *row_for(const struct loader *loader, enum relation relation, uint64_t id)
{
    const struct row *row = &loader->rows[relation];
    return row->exists && (uint64_t)row->cells[0].integer == id ? row : NULL;
}

/* A row whose timer is gone would hide all that follow it. */
static bool check_no_orphan(const struct loader *loader, int64_t before_id)
{
    for (enum relation relation = RELATION_SCHEDULES; relation <= RELATION_JOBS; relation++)
        if (loader->rows[relation].exists && loader->rows[relation].cells[0].integer < before_id)
            return refuse_row(loader, relation, "there is no such timer");
    return true;
}

static bool load_timer(struct loader *loader)
{
    struct record record = {.kind = RECORD_TIMER, .timer.spec = timer_spec_defaults};
    struct timer_record *timer = &record.timer;
    timer->spec.lifetime = LIFETIME_DURABLE;
    struct cells cells = {.row = &loader->rows[RELATION_TIMERS]};
    rows_timer(&cells, &record);
    if (!check_cells(loader, RELATION_TIMERS, &cells) ||
        !check_no_orphan(loader, (int64_t)timer->id))
        return false;

    struct text zone = {0};
    struct cells schedule = {.row = row_for(loader, RELATION_SCHEDULES, timer->id)};
    struct cells job = {.row = row_for(loader, RELATION_JOBS, timer->id)};
    if (schedule.row)
        rows_schedule(&schedule, timer, &zone);
    if (job.row)
        rows_job(&job, timer);
    struct calendar calendar;
    return check_cells(loader, RELATION_SCHEDULES, &schedule) &&
           check_cells(loader, RELATION_JOBS, &job) &&
           read_dates(loader, &timer->spec, zone, &calendar) &&
           restore(loader, RELATION_TIMERS, &record) &&
           (!schedule.row || advance(loader, RELATION_SCHEDULES)) &&
           (!job.row || advance(loader, RELATION_JOBS));
}

static bool load_each(struct loader *loader, enum relation relation, bool (*load)(struct loader *))
{
    while (loader->rows[relation].exists)
        if (!load(loader) || !advance(loader, relation))
            return false;
    return true;
}

static bool load_relations(struct loader *loader, uint64_t least_mark)
{
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        if (!open_relation(loader, relation))
            return false;
    return load_anchor(loader, least_mark) && load_each(loader, RELATION_CLOCKS, load_clock) &&
           load_each(loader, RELATION_PAUSED_GROUPS, load_paused_group) &&
           load_each(loader, RELATION_TIMERS, load_timer) && check_no_orphan(loader, INT64_MAX);
}

struct core *load_core(struct backend *backend, const struct store_options *options,
                       uint64_t least_mark, struct fault *fault)
{
    struct loader loader = {.backend = backend, .options = options, .fault = fault};
    const bool loaded = load_relations(&loader, least_mark);
    backend->calls->end_reading(backend);
    if (!loaded) {
        core_free(loader.core);
        return NULL;
    }
    restore_end(loader.core);
    return loader.core;
}
