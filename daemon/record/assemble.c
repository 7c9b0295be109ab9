#include "daemon/record/assemble.h"

static bool check_cells(const struct cells *cells, enum relation relation, struct fault *fault)
{
    return cells->spoilt == 0 ||
           REFUSE_VALUE(fault, "its %s cannot be right",
                        relation_shapes[relation].column[cells->spoilt - 1].name);
}

static bool load_row(struct assembly *assembly, enum relation relation, struct text *zone,
                     struct fault *fault)
{
    struct cells cells = {.row = assembly->rows[relation]};
    if (!cells.row)
        return true;
    assembly->blamed = relation;
    rows_record(&cells, relation, &assembly->record, zone);
    return check_cells(&cells, relation, fault);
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
    const bool has_dates = spec->start == START_CRON || spec->start == START_CALENDAR;
    if (has_dates != (spec->expression.bytes != NULL) || (has_dates && !spec->zone))
        return REFUSE_VALUE(fault, "its start, expression and zone do not agree");
    if (!has_dates)
        return true;

    struct text zone_in_expression;
    struct calendar *calendar = &assembly->calendar;
    assembly->blamed = RELATION_TERMS;
    spec->calendar = calendar;
    return spec->start == START_CRON
               ? calendar_parse_cron(spec->expression, calendar, fault)
               : calendar_parse_systemd(spec->expression, calendar, &zone_in_expression, fault);
}

static bool assemble_timer(struct assembly *assembly, struct fault *fault)
{
    struct timer_spec *spec = &assembly->record.timer.spec;
    struct text zone = {0};
    assembly->record.kind = RECORD_TIMER;
    *spec = timer_spec_defaults;
    spec->lifetime = LIFETIME_DURABLE;
    for (enum relation relation = RELATION_TIMERS; relation < RELATION_RUNS; relation++)
        if (!load_row(assembly, relation, &zone, fault))
            return false;
    assembly->blamed = RELATION_TIMERS;
    if (!spec->queue.bytes && (assembly->rows[RELATION_JOBS] || assembly->rows[RELATION_LAST_RUNS]))
        return REFUSE_VALUE(fault, "it has a job or a run, but no queue");
    return (!zone.bytes || find_zone(assembly, zone, fault)) && read_dates(assembly, fault);
}

bool assemble_record(struct assembly *assembly, struct fault *fault)
{
    struct record *record = &assembly->record;
    memset(record, 0, sizeof *record);
    assembly->zone_is_missing = false;
    if (assembly->head == RELATION_TIMERS)
        return assemble_timer(assembly, fault);
    record->kind = assembly->head == RELATION_RUNS     ? RECORD_RUN
                   : assembly->head == RELATION_CLOCKS ? RECORD_CLOCK
                                                       : RECORD_GROUP_PAUSED;
    if (record->kind == RECORD_CLOCK)
        record->clock.spec.lifetime = LIFETIME_DURABLE;
    return load_row(assembly, assembly->head, NULL, fault);
}

bool assemble_footing(const struct row *row, struct footing *footing, struct fault *fault)
{
    struct cells cells = {.row = row};
    *footing = (struct footing){0};
    rows_anchor(&cells, footing);
    return check_cells(&cells, RELATION_ANCHOR, fault);
}
