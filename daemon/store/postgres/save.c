#include "daemon/store/postgres/save.h"

static const char *const prefixes[] = {"dropped", "added", "put"};

static const char settle_requests[] =
    "  IF cardinality(applied) > 0 THEN\n"
    "    WITH gone AS (DELETE FROM requests WHERE id = ANY (applied) RETURNING *)\n"
    "    INSERT INTO refusals SELECT *, reasons -> id::text ->> 0, reasons -> id::text ->> 1\n"
    "      FROM gone WHERE reasons ? id::text;\n"
    "  END IF;\n";

static void add_parameters(struct buffer *text, enum relation relation)
{
    const char *name = relation_shapes[relation].name;
    for (enum save_part part = 0; part < SAVE_PART_COUNT; part++)
        buffer_printf(text, ", %s_%s %s[]", prefixes[part], name,
                      save_takes_ids(relation, part) ? "bigint" : name);
}

static void add_deletion(struct buffer *text, enum relation relation)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    const char *name = shape->name;
    if (relation == RELATION_TIMERS) {
        for (enum relation each = 0; relation_shapes[each].is_of_timer; each++)
            buffer_printf(text, "    DELETE FROM %s WHERE id = ANY (dropped_timers);\n",
                          relation_shapes[each].name);
    } else if (save_takes_ids(relation, SAVE_DROPPED)) {
        buffer_printf(text, "    DELETE FROM %s WHERE id = ANY (dropped_%s);\n", name, name);
    } else {
        /* A join that was planned while the table was empty would read all of it for each key. */
        buffer_printf(text,
                      "    DECLARE key %s; BEGIN FOREACH key IN ARRAY dropped_%s LOOP\n"
                      "      DELETE FROM %s AS old WHERE",
                      name, name, name);
        for (int i = 0; i < shape->key_columns; i++)
            buffer_printf(text, "%s old.%s %c key.%s", i > 0 ? " AND" : "", shape->column[i].name,
                          save_is_list(relation) && i > 0 ? '<' : '=', shape->column[i].name);
        buffer_add(text, TEXT(";\n    END LOOP; END;\n"));
    }
}

static void add_replacement(struct buffer *text, enum relation relation)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    buffer_printf(text, "\n      ON CONFLICT ON CONSTRAINT %s_pkey DO", shape->name);
    if (shape->columns == shape->key_columns) {
        buffer_add(text, TEXT(" NOTHING"));
        return;
    }
    for (int i = shape->key_columns; i < shape->columns; i++)
        buffer_printf(text, "%s %s = excluded.%s", i == shape->key_columns ? " UPDATE SET" : ",",
                      shape->column[i].name, shape->column[i].name);
}

static void add_part(struct buffer *text, enum relation relation, enum save_part part)
{
    const char *name = relation_shapes[relation].name;
    buffer_printf(text, "  IF cardinality(%s_%s) > 0 THEN\n", prefixes[part], name);
    if (part == SAVE_DROPPED) {
        add_deletion(text, relation);
    } else {
        buffer_printf(text, "    INSERT INTO %s SELECT * FROM unnest(%s_%s)", name, prefixes[part],
                      name);
        if (part == SAVE_PUT)
            add_replacement(text, relation);
        buffer_add(text, TEXT(";\n"));
    }
    buffer_add(text, TEXT("  END IF;\n"));
}

void save_define(struct buffer *text)
{
    buffer_add(text, TEXT("CREATE FUNCTION save(our_epoch bigint, our_token uuid, applied "
                          "bigint[], reasons jsonb"));
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        add_parameters(text, relation);
    buffer_add(text, TEXT(") RETURNS void LANGUAGE plpgsql AS $$\nBEGIN\n"
                          "  PERFORM check_fence(our_epoch, our_token);\n"));
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        for (enum save_part part = 0; part < SAVE_PART_COUNT; part++)
            add_part(text, relation, part);
    buffer_printf(text, "%sEND $$;", settle_requests);
}
