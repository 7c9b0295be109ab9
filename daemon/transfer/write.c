#include "daemon/transfer/write.h"

#include "daemon/transfer/form.h"
#include "proto/emit.h"

static void write_key(struct buffer *out, const char *key)
{
    if (!out->failed && out->bytes[out->length - 1] != '{')
        EMIT(out, ",");
    emit_string(out, text_of(key));
    EMIT(out, ":");
}

static void write_text(struct buffer *out, const char *key, struct text text)
{
    write_key(out, key);
    emit_string(out, text);
}

static void write_integer(struct buffer *out, const char *key, int64_t integer)
{
    const bool is_exact = integer >= -LIMIT_EXACT_INTEGER && integer <= LIMIT_EXACT_INTEGER;
    const struct text quote = is_exact ? TEXT("") : TEXT("\"");
    write_key(out, key);
    buffer_add(out, quote);
    emit_integer(out, integer);
    buffer_add(out, quote);
}

static void write_columns(struct buffer *out, const struct form_part *part, const char *packed)
{
    for (int column = 0; column < relation_shapes[part->relation].columns; column++) {
        const struct cell cell = cells_unpack(&packed);
        const char *member = form_member(part, column);
        if (member && cell.type == CELL_INTEGER)
            write_integer(out, member, cell.integer);
        else if (member && cell.type == CELL_TEXT)
            write_text(out, member, cell.text);
    }
}

/* The wall time is worked out from the steady lead, so that records that are written at different
 * moments keep their exact distances. */
static struct footing footing_of(const struct core *core)
{
    const struct timeline *time = &core->time;
    struct footing footing = {.anchor = {time->boot, time->now, time->offset, time->wall_is_set}};
    footing.anchor.now.of[KERNEL_REALTIME] =
        nanos_add(time->now.of[KERNEL_BOOTTIME], time->lead.of[KERNEL_BOOTTIME]);
    return footing;
}

void write_record(struct buffer *out, struct buffer *room, const struct core *core,
                  const struct record *record, enum lifetime lifetime, int depth)
{
    const struct form *form = forms;
    while (relation_shapes[form->parts->relation].kind != record->kind)
        form++;
    const struct footing footing = footing_of(core);
    char *packed = buffer_room(room, ROWS_LARGEST);
    if (!packed) {
        out->failed = true;
        return;
    }
    EMIT(out, "{");
    write_text(out, "record", text_of(form->word));
    if (record->kind == RECORD_RUN)
        write_text(out, "name", record->run.name);
    if (lifetime != LIFETIME_DURABLE)
        write_text(out, "lifetime", text_of(lifetime_words[lifetime]));
    if (depth > 0)
        write_integer(out, "depth", depth);
    for (const struct form_part *part = form->parts; part < form->parts + form->part_count;
         part++) {
        if (part->relation == RELATION_ANCHOR)
            relation_pack(packed, RELATION_ANCHOR, &footing);
        else if (!part->member || relation_is_needed(part->relation, &record->timer))
            relation_pack(packed, part->relation, record);
        else
            continue;
        if (part->member) {
            write_key(out, part->member);
            EMIT(out, "{");
        }
        write_columns(out, part, packed);
        if (part->member)
            EMIT(out, "}");
    }
    EMIT(out, "}");
}
