/* The members of the JSON object are put into rows, as if a back end had read them, and those are
 * assembled as at a start. Deadlines on boottime and monotonic mean nothing on another machine, so
 * they are then moved by the difference between the exporter's timeline and this one. */
#include "daemon/transfer/read.h"

#include "proto/scan.h"

/* The room was made for the whole record, so earlier text does not move. */
static struct text unescape(struct reader *reader, struct text value)
{
    struct buffer *room = &reader->unescaped;
    char *start = room->bytes + room->length;
    const struct text text = scan_string(value, start);
    memmove(start, text.bytes, text.length);
    start[text.length] = '\0';
    room->length += value.length;
    return (struct text){start, text.length};
}

static struct cell cell_of(struct reader *reader, struct text value, enum cell_type wanted)
{
    const enum scan_type type = scan_type_of(value);
    if (type == SCAN_NULL)
        return (struct cell){.type = CELL_NULL};
    if (type == SCAN_STRING)
        value = unescape(reader, value);
    if (wanted == CELL_TEXT)
        return (struct cell){type == SCAN_STRING ? CELL_TEXT : CELL_OTHER, .text = value};
    struct cell cell = {.type = CELL_INTEGER};
    const bool is_integer = scan_is_flawless(value) && scan_integer(value, &cell.integer);
    return is_integer ? cell : (struct cell){.type = CELL_OTHER};
}

/* -1 if the part has no such member. */
static int column_of(const struct form_part *part, struct text key)
{
    for (int column = 0; column < relation_shapes[part->relation].columns; column++)
        if (text_equal(key, text_of(relation_shapes[part->relation].column[column].name)))
            return form_member(part, column) ? column : -1;
    return -1;
}

static bool refuse_member(struct text key, bool is_repeated, struct fault *fault)
{
    return REFUSE_VALUE(fault, "its member \"%.*s\" %s", TEXT_ARGS(text_excerpt(key)),
                        is_repeated ? "is given twice"
                                    : "is unknown here; was it exported by a newer timerd?");
}

/* `seen` has a bit for each column that was given. */
static bool read_column(struct reader *reader, const struct form_part *part, struct text key,
                        struct text value, uint64_t *seen, struct fault *fault)
{
    const int column = column_of(part, key);
    if (column < 0 || *seen >> column & 1)
        return refuse_member(key, column >= 0, fault);
    *seen |= UINT64_C(1) << column;
    reader->rows[part->relation].cells[column] =
        cell_of(reader, value, relation_shapes[part->relation].column[column].type);
    return true;
}

static void begin_row(struct reader *reader, const struct form_part *part)
{
    struct row *row = &reader->rows[part->relation];
    for (int column = 0; column < relation_shapes[part->relation].columns; column++)
        row->cells[column] =
            (struct cell){.type = form_member(part, column) ? CELL_NULL : CELL_UNSAID};
    reader->assembly.rows[part->relation] = row;
}

static bool read_part(struct reader *reader, const struct form_part *part, struct text object,
                      struct fault *fault)
{
    struct scanner scanner = scanner_of(object);
    struct word_room room;
    uint64_t seen = 0;
    if (reader->assembly.rows[part->relation])
        return refuse_member(text_of(part->member), true, fault);
    if (!scan_open(&scanner, '{'))
        return REFUSE_VALUE(fault, "its %s cannot be right", part->member);
    begin_row(reader, part);
    for (struct text key; scan_member(&scanner, &key);)
        if (!read_column(reader, part, scan_word(key, &room), scan_value(&scanner), &seen, fault))
            return false;
    return true;
}

/* The members that are no columns. */
struct envelope {
    struct text record;
    struct text lifetime;
    struct text depth;
    struct text name; /* of a run's timer */
};

static struct text *envelope_member(struct envelope *envelope, enum form_kind kind, struct text key)
{
    if (text_equal(key, TEXT("record")))
        return &envelope->record;
    if (kind == FORM_TIMER && text_equal(key, TEXT("depth")))
        return &envelope->depth;
    if (kind == FORM_QUEUE)
        return NULL;
    if (kind == FORM_RUN)
        return text_equal(key, TEXT("name")) ? &envelope->name : NULL;
    return text_equal(key, TEXT("lifetime")) ? &envelope->lifetime : NULL;
}

static const struct form_part *part_for(const struct form *form, struct text key)
{
    for (size_t i = 1; i < form->part_count; i++)
        if (text_equal(key, text_of(form->parts[i].member)))
            return &form->parts[i];
    return NULL;
}

static bool read_members(struct reader *reader, struct text json, struct envelope *envelope,
                         struct fault *fault)
{
    const struct form *form = &forms[reader->kind];
    struct scanner scanner = scanner_of(json);
    struct word_room room;
    uint64_t seen = 0;
    memset((void *)reader->assembly.rows, 0, sizeof reader->assembly.rows);
    begin_row(reader, form->parts);
    scan_open(&scanner, '{');
    for (struct text key; scan_member(&scanner, &key);) {
        key = scan_word(key, &room);
        const struct text value = scan_value(&scanner);
        const struct form_part *part = part_for(form, key);
        struct text *extra = envelope_member(envelope, reader->kind, key);
        if (extra && extra->bytes)
            return refuse_member(key, true, fault);
        if (extra)
            *extra = value;
        else if (part ? !read_part(reader, part, value, fault)
                      : !read_column(reader, form->parts, key, value, &seen, fault))
            return false;
    }
    return true;
}

static bool is_word(struct text value, const char *word)
{
    struct word_room room;
    return scan_type_of(value) == SCAN_STRING && text_equal(scan_word(value, &room), text_of(word));
}

static bool read_kind(struct reader *reader, struct text json, struct fault *fault)
{
    if (!scan_is_flawless(json))
        return REFUSE_VALUE(fault, "it has half of a surrogate pair, or is otherwise broken");
    const struct text word =
        scan_type_of(json) == SCAN_OBJECT ? scan_find(json, "record") : (struct text){0};
    for (reader->kind = 0; reader->kind < FORM_KIND_COUNT; reader->kind++)
        if (is_word(word, forms[reader->kind].word))
            return true;
    return REFUSE_VALUE(fault, "it is not from namespace.export, whose objects have a record of "
                               "timer, run, clock, group or queue");
}

static bool read_envelope(struct reader *reader, const struct envelope *envelope,
                          struct fault *fault)
{
    struct record *record = &reader->assembly.record;
    reader->depth = 0;
    if (envelope->depth.bytes && !(scan_integer(envelope->depth, &reader->depth) &&
                                   reader->depth >= 0 && reader->depth <= DEEPEST_CHAIN))
        return REFUSE_VALUE(fault, "its depth cannot be right");
    reader->lifetime = LIFETIME_DURABLE;
    for (enum lifetime each = 0; envelope->lifetime.bytes; each++) {
        if (!lifetime_words[each])
            return REFUSE_VALUE(fault, "its lifetime cannot be right");
        reader->lifetime = each;
        if (is_word(envelope->lifetime, lifetime_words[each]))
            break;
    }
    if (reader->kind == FORM_TIMER)
        record->timer.spec.lifetime = reader->lifetime;
    if (reader->kind == FORM_CLOCK)
        record->clock.spec.lifetime = reader->lifetime;
    if (reader->kind != FORM_RUN)
        return true;
    if (scan_type_of(envelope->name) != SCAN_STRING)
        return REFUSE_VALUE(fault, "its name cannot be right");
    record->run.name = unescape(reader, envelope->name);
    return true;
}

/* How far this core's clocks are ahead of where the exporting daemon's would be after a start. */
static struct readings lead_over(const struct anchor *exported, const struct timeline *time)
{
    struct readings kernel;
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        kernel.of[clock] = nanos_subtract(time->now.of[clock], time->offset.of[clock]);
    kernel.of[KERNEL_REALTIME] =
        nanos_add(time->now.of[KERNEL_BOOTTIME], time->lead.of[KERNEL_BOOTTIME]);
    struct timeline resumed;
    struct readings lead;
    timeline_start(&resumed, &time->boot, exported, &kernel);
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        lead.of[clock] = nanos_subtract(time->offset.of[clock], resumed.offset.of[clock]);
    return lead;
}

static void move(nanos *time, nanos by)
{
    if (*time != NEVER)
        *time = nanos_add(*time, by);
}

static void move_if_set(nanos *time, nanos by)
{
    if (*time != 0)
        move(time, by);
}

static void move_timer(struct timer_record *timer, struct buffer *backlog,
                       const struct readings *lead)
{
    struct progress *progress = &timer->progress;
    const bool is_stopped = timer->spec.paused || progress->group_paused;
    nanos on_clock = 0;
    for (enum kernel_clock clock = KERNEL_BOOTTIME; clock <= KERNEL_MONOTONIC; clock++)
        if (text_equal(timer->spec.clock, text_of(timeline_clock_name(clock))))
            on_clock = lead->of[clock];
    if (progress->done)
        move(&progress->due, lead->of[KERNEL_BOOTTIME]);
    else if (!is_stopped || timer->spec.start == START_BOOT)
        move(&progress->due, on_clock);
    for (size_t at = 0; at < backlog->length; at += sizeof(struct owed))
        move(&((struct owed *)(void *)(backlog->bytes + at))->due, on_clock);
    move_if_set(&progress->waiting_since, on_clock);
    move_if_set(&progress->alerts.fresh_at, lead->of[KERNEL_BOOTTIME]);
    move_if_set(&progress->alerts.reported_at, lead->of[KERNEL_BOOTTIME]);
    move(&timer->job.deadline, lead->of[KERNEL_MONOTONIC]);
    move_if_set(&timer->job.start_by, lead->of[KERNEL_BOOTTIME]);
    if (!is_stopped)
        move_if_set(&timer->job.opened, lead->of[KERNEL_MONOTONIC]);
}

static bool move_times(struct reader *reader, const struct core *core, struct fault *fault)
{
    struct record *record = &reader->assembly.record;
    struct footing footing;
    if (reader->kind == FORM_GROUP || reader->kind == FORM_RUN)
        return true;
    if (!reader->assembly.rows[RELATION_ANCHOR])
        return REFUSE_VALUE(fault, "it lacks the member exported");
    if (!assemble_footing(&reader->rows[RELATION_ANCHOR], &footing, fault))
        return false;
    const struct readings lead = lead_over(&footing.anchor, &core->time);
    if (reader->kind == FORM_TIMER) {
        move_timer(&record->timer, &reader->assembly.backlog, &lead);
    } else if (reader->kind == FORM_CLOCK) {
        move(&record->clock.position.since, lead.of[KERNEL_BOOTTIME]);
    } else {
        move_if_set(&record->queue.flow.resumes_at, lead.of[KERNEL_BOOTTIME]);
        move_if_set(&record->queue.flow.full_at, lead.of[KERNEL_BOOTTIME]);
    }
    return true;
}

bool read_record(struct reader *reader, struct text json, const struct core *core,
                 struct fault *fault)
{
    struct envelope envelope = {0};
    reader->unescaped.length = 0;
    if (!buffer_room(&reader->unescaped, json.length))
        return REFUSE_NO_MEMORY(fault);
    if (!read_kind(reader, json, fault) || !read_members(reader, json, &envelope, fault))
        return false;
    reader->assembly.head = forms[reader->kind].parts->relation;
    return assemble_record(&reader->assembly, fault) && read_envelope(reader, &envelope, fault) &&
           move_times(reader, core, fault);
}
