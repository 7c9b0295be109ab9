#include "client/cli/schedule/file/yaml_print.h"

#include <yaml.h>

#include "client/cli/flag.h"
#include "proto/reader.h"

static int collect(void *buffer, unsigned char *bytes, size_t size)
{
    buffer_add(buffer, (struct text){(const char *)bytes, size});
    return 1;
}

/* All strings here are UTF-8, so only memory can run out. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, bool is_made)
{
    allocated(is_made && yaml_emitter_emit(emitter, event) ? emitter : NULL);
}

/* Whether the character is a line break to YAML, or one that it forbids, without being a control.
 */
static bool is_odd(struct text rest)
{
    for (const char *const *odd = WORDS("\u2028", "\u2029", "\ufeff", "\ufffe", "\uffff"); *odd;
         odd++)
        if (read_literal(&rest, *odd))
            return true;
    return false;
}

/* Quotes keep each scalar on one line, and keep it text for other readers of YAML too. */
static yaml_scalar_style_t style_of(struct text text)
{
    for (struct text rest = text; rest.length > 0;
         read_bytes(&rest, utf8_length(rest.bytes, rest.length)))
        if (utf8_is_unprintable(rest.bytes) || is_odd(rest))
            return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    for (const char *const *word =
             WORDS("y", "n", "yes", "no", "on", "off", "true", "false", "null");
         *word; word++)
        if (text_is_word(text, *word))
            return YAML_SINGLE_QUOTED_SCALAR_STYLE;
    return ascii_is_letter(read_peek(text)) || read_peek(text) == '/' || read_literal(&text, "./")
               ? YAML_ANY_SCALAR_STYLE
               : YAML_SINGLE_QUOTED_SCALAR_STYLE;
}

static void emit_text(yaml_emitter_t *emitter, const char *string)
{
    yaml_event_t event;
    emit(emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)string, -1, true,
                                      true, style_of(text_of(string))));
}

/* NOLINTNEXTLINE(misc-no-recursion): a schedule file is three levels deep. */
static void emit_value(yaml_emitter_t *emitter, json_t *value)
{
    yaml_event_t event;
    json_t *item;
    if (json_is_string(value)) {
        emit_text(emitter, json_string_value(value));
    } else if (json_is_array(value)) {
        size_t index;
        emit(emitter, &event,
             yaml_sequence_start_event_initialize(&event, NULL, NULL, true,
                                                  YAML_FLOW_SEQUENCE_STYLE));
        json_array_foreach (value, index, item)
            emit_value(emitter, item);
        emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
    } else {
        const char *key;
        emit(emitter, &event,
             yaml_mapping_start_event_initialize(&event, NULL, NULL, true,
                                                 YAML_BLOCK_MAPPING_STYLE));
        json_object_foreach (value, key, item) {
            emit_text(emitter, key);
            emit_value(emitter, item);
        }
        emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
    }
}

void yaml_print_member(struct buffer *out, int indent, const char *key, json_t *value)
{
    AUTO(buffer) text = {0};
    yaml_emitter_t emitter;
    yaml_event_t event;
    json_auto_t *document = allocated(json_pack("{sO}", key, value));
    allocated(yaml_emitter_initialize(&emitter) ? &emitter : NULL);
    yaml_emitter_set_output(&emitter, collect, &text);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
    emit_value(&emitter, document);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, true));
    yaml_emitter_delete(&emitter);

    for (struct text rest = text_of(string_of(&text)); rest.length > 0;) {
        const struct text line = read_part(&rest, '\n');
        buffer_printf(out, "%*s", indent, "");
        add_visible(out, line);
        buffer_add_byte(out, '\n');
    }
}

static void print_comment(struct buffer *out, int indent, struct text text)
{
    AUTO(buffer) line = {0};
    buffer_printf(&line, "%*s#", indent, "");
    while (text.length > 0) {
        if (is_odd(text) || read_peek(text) == '\t') {
            read_bytes(&text, utf8_length(text.bytes, text.length));
            buffer_add_byte(&line, ' ');
        } else {
            buffer_add(&line, read_bytes(&text, 1));
        }
    }
    add_visible(out, buffer_text(&line));
    buffer_add_byte(out, '\n');
}

void yaml_print_comments(struct buffer *out, int indent, const char *lines)
{
    for (struct text rest = text_of(lines); rest.length > 0;)
        print_comment(out, indent, read_part(&rest, '\n'));
}
