#include "daemon/record/assemble.h"

#include <stdlib.h>

static bool load_cells(const struct row *row, enum relation relation, void *target,
                       struct fault *fault)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    const struct column *spoilt = cells_load(row, shape->column, shape->columns, target);
    return !spoilt || REFUSE_VALUE(fault, "its %s cannot be right", spoilt->name);
}

static bool load_row(struct assembly *assembly, enum relation relation, struct fault *fault)
{
    assembly->blamed = relation;
    return !assembly->rows[relation] ||
           load_cells(assembly->rows[relation], relation, &assembly->record, fault);
}

static bool find_zone(struct assembly *assembly, struct text name, struct fault *fault)
{
    const struct zone **zone = &assembly->record.timer.spec.zone;
    if (!assembly->keeps_missing_zone) {
        *zone = zones_get(assembly->zones, name, fault);
        return *zone != NULL;
    }
    *zone = zones_get_or_utc(assembly->zones, name, &assembly->zone_is_missing);
    return *zone || REFUSE_NO_MEMORY(fault);
}

static bool read_dates(struct assembly *assembly, struct fault *fault)
{
    struct timer_spec *spec = &assembly->record.timer.spec;
    const bool has_dates = spec_start_param(spec->start) & timer_params_with(TRAIT_CALENDAR);
    const bool needs_parsing = has_dates || spec->exclude.length > 0;
    if (has_dates != (spec->expression.bytes != NULL) || (needs_parsing && !spec->zone))
        return REFUSE_VALUE(fault, "its start, expression and zone do not agree");
    if (!needs_parsing)
        return true;

    struct dates_source source = spec_dates_source(spec, assembly->zones);
    source.is_stored = true;
    assembly->blamed = RELATION_TERMS;
    free(assembly->dates);
    assembly->dates = dates_parse(&source, fault);
    spec_put_dates(spec, assembly->dates);
    return assembly->dates != NULL;
}

static bool load_list(struct assembly *assembly, enum relation relation, struct buffer *entries,
                      struct fault *fault)
{
    const struct row *row = assembly->rows[relation];
    entries->length = 0;
    if (!row ||
        cells_load_list(row->cells[1].text, relation_shapes[relation].column[1].list, entries))
        return true;
    assembly->blamed = relation;
    return entries->failed
               ? REFUSE_NO_MEMORY(fault)
               : REFUSE_VALUE(fault, "its %s cannot be right", relation_shapes[relation].name);
}

static bool load_lists(struct assembly *assembly, struct fault *fault)
{
    struct timer_record *timer = &assembly->record.timer;
    if (!load_list(assembly, RELATION_SKIPS, &assembly->skips, fault) ||
        !load_list(assembly, RELATION_BACKLOGS, &assembly->backlog, fault))
        return false;
    timer->job.skips = (const void *)assembly->skips.bytes;
    timer->job.skip_count = (uint32_t)(assembly->skips.length / sizeof(struct skip));
    const size_t listed = assembly->backlog.length / sizeof(struct owed);
    const size_t left = timer->progress.backlog_count;
    if (left > listed)
        return REFUSE_VALUE(fault, "it is owed more than its backlog has");
    if (left > 0)
        timer->progress.backlog =
            (const struct owed *)(const void *)assembly->backlog.bytes + (listed - left);
    return true;
}

static bool assemble_timer(struct assembly *assembly, struct fault *fault)
{
    struct timer_spec *spec = &assembly->record.timer.spec;
    const struct row *terms = assembly->rows[RELATION_TERMS];
    *spec = timer_spec_defaults;
    spec->lifetime = LIFETIME_DURABLE;
    for (enum relation relation = RELATION_TIMERS; relation < RELATION_RUNS; relation++)
        if (!load_row(assembly, relation, fault))
            return false;
    assembly->blamed = RELATION_TIMERS;
    if (!spec->queue.bytes &&
        (assembly->rows[RELATION_JOBS] || assembly->rows[RELATION_LAST_RUNS] ||
         assembly->rows[RELATION_SKIPS]))
        return REFUSE_VALUE(fault, "it has a job or a run, but no queue");
    const struct cell *zone = terms ? &terms->cells[TERMS_ZONE_COLUMN] : NULL;
    return (!zone || zone->type == CELL_NULL || find_zone(assembly, zone->text, fault)) &&
           read_dates(assembly, fault) && load_lists(assembly, fault);
}

bool assemble_record(struct assembly *assembly, struct fault *fault)
{
    struct record *record = &assembly->record;
    memset(record, 0, sizeof *record);
    record->kind = relation_shapes[assembly->head].kind;
    assembly->zone_is_missing = false;
    if (assembly->head == RELATION_TIMERS)
        return assemble_timer(assembly, fault);
    if (record->kind == RECORD_CLOCK)
        record->clock.spec.lifetime = LIFETIME_DURABLE;
    return load_row(assembly, assembly->head, fault);
}

void assemble_free(struct assembly *assembly)
{
    free(assembly->dates);
    assembly->dates = NULL;
    buffer_free(&assembly->skips);
    buffer_free(&assembly->backlog);
}

bool assemble_footing(const struct row *row, struct footing *footing, struct fault *fault)
{
    *footing = (struct footing){0};
    return load_cells(row, RELATION_ANCHOR, footing, fault);
}
