/* A growing run of bytes. Starts zeroed. A failed allocation sets `failed`, so that a writer
 * appends freely and checks once at the end. */
#pragma once

#include "proto/text.h"

struct buffer {
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
};

bool buffer_grow(struct buffer *buffer, size_t room);
void buffer_free(struct buffer *buffer);

/* Empties the buffer and clears `failed`. Gives the memory back if it holds more than `keep`. */
void buffer_reset(struct buffer *buffer, size_t keep);

/* Where `room` more bytes can be written before adding to `length`; NULL on failure. */
__attribute__((always_inline)) static inline char *buffer_room(struct buffer *buffer, size_t room)
{
    if (buffer->capacity - buffer->length <= room && !buffer_grow(buffer, room))
        return NULL;
    return buffer->bytes + buffer->length;
}

/* Always inlined, so that a literal is copied with a store or two. */
__attribute__((always_inline)) static inline void buffer_add(struct buffer *buffer,
                                                             struct text text)
{
    char *room = buffer_room(buffer, text.length);
    if (room && text.length > 0) {
        memcpy(room, text.bytes, text.length);
        buffer->length += text.length;
    }
}

static inline void buffer_add_byte(struct buffer *buffer, char byte)
{
    buffer_add(buffer, (struct text){&byte, 1});
}

static inline struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer->bytes ? buffer->bytes : "", buffer->length};
}

__attribute__((format(printf, 2, 3))) void buffer_printf(struct buffer *buffer, const char *format,
                                                         ...);

/* The contents with a NUL after them, until the next change; NULL if anything failed. */
const char *buffer_string(struct buffer *buffer);
