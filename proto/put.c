#include "proto/put.h"

#include "proto/emit.h"

void put_key(struct buffer *object, const char *key)
{
    buffer_add_byte(object, object->length == 0 ? '{' : ',');
    emit_string(object, text_of(key));
    EMIT(object, ":");
}

void put_string(struct buffer *object, const char *key, const char *value)
{
    if (!value)
        return;
    put_key(object, key);
    emit_string(object, text_of(value));
}

void put_strings(struct buffer *object, const char *key, const char *const *until_null)
{
    if (!until_null[0])
        return;
    put_key(object, key);
    for (size_t i = 0; until_null[i]; i++) {
        buffer_add_byte(object, i == 0 ? '[' : ',');
        emit_string(object, text_of(until_null[i]));
    }
    EMIT(object, "]");
}

void put_json(struct buffer *object, const char *key, struct text value)
{
    if (!value.bytes)
        return;
    put_key(object, key);
    buffer_add(object, value);
}

void put_integer(struct buffer *object, const char *key, int64_t value)
{
    put_key(object, key);
    emit_integer(object, value);
}

void put_seconds(struct buffer *object, const char *key, nanos value)
{
    put_key(object, key);
    emit_seconds(object, value);
}

const char *put_end(struct buffer *object)
{
    if (object->length == 0 && !object->failed)
        return "{}";
    EMIT(object, "}");
    const char *text = buffer_string(object);
    if (text)
        object->length--;
    return text;
}
