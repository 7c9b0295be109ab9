/* All that timerctl prints goes through here, which keeps control characters off the terminal. */
#pragma once

#include "proto/buffer.h"

/* Exit statuses. */
enum status {
    STATUS_DONE = 0,
    STATUS_REFUSED = 1,
    STATUS_USAGE = 2,
    STATUS_NO_TIMER = 3,
    STATUS_CANCELLED = 4,
    STATUS_NO_DAEMON = 5,
    STATUS_EXISTS = 6,
    STATUS_NOT_SAVED = 7,
    STATUS_TIMED_OUT = 124,
};

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
};

/* Sets up the locale, signals and standard descriptors. Call it first. */
void output_start(void);

/* Whether the user's locale can show more than ASCII. */
bool output_is_unicode(void);

/* Whether standard output is a terminal, and colour is not turned off. */
bool output_has_colour(void);

/* How many columns the terminal on standard output has; 0 if that is no terminal. */
size_t output_columns(void);

/* Appends text with its controls escaped as in JSON, so valid JSON stays valid and equal.
 * Broken UTF-8 becomes U+FFFD. */
void add_visible(struct buffer *out, struct text text);

/* Appends text with only its broken UTF-8 replaced. */
void add_repaired(struct buffer *out, struct text text);

/* As add_visible(), in colour if standard output takes it. */
void add_styled(struct buffer *out, enum style style, struct text text);

/* Appends a word, in quotes if a shell would need them. */
void add_shell_word(struct buffer *line, struct text word);

/* Appends a bar of `cells` columns, filled to `fraction`. */
void add_bar(struct buffer *line, double fraction, size_t cells);

/* How many columns visible text takes, and the longest start of it that fits in `columns`. */
size_t text_width(struct text text);
struct text text_fitting(struct text text, size_t columns);

/* Prints and empties a line built with the calls above. */
void print_line(struct buffer *line);

/* Each prints one line, made visible, to standard output. */
void print_text(struct text text);
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

/* Prints a line in bold, after an empty one if it `is_apart`. */
void print_heading(const char *heading, bool is_apart);

/* Writes and flushes the bytes as they are. */
void print_bytes(struct text bytes);

/* What a command does once its terminal has closed, or the reader of its pipe has gone. */
enum without_reader {
    WITHOUT_READER_SUCCEED, /* the default, for a command that has only printing left to do */
    WITHOUT_READER_FAIL,
    WITHOUT_READER_GO_ON, /* the rest of the output is dropped */
};

void output_without_reader(enum without_reader choice);

/* Does what was chosen. A failed write calls it too. */
void output_lose_reader(void);

/* Exits with a complaint if the write fails for another reason than that. */
void output_flush(void);

/* Prints "timerctl: ..." to standard error; hint() continues it on another line. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
__attribute__((format(printf, 1, 2))) void hint(const char *format, ...);

/* The text of the last complaint, with its place; "" if there has been none. */
const char *complaint_latest(void);

/* Has later complaints name a place, such as a file's line, until it is called with NULL. */
void complain_at(const char *place);

/* Has Ctrl-C say what it leaves behind, before it ends the program. `message` must last. */
void complain_if_interrupted(const char *message);

/* Complains and is `status`, for `return FAIL(...)`. */
#define FAIL(status, ...) (complain(__VA_ARGS__), (status))

/* Returns from the caller with the status of a step that fails. */
#define TRY(step)                                                                                  \
    do {                                                                                           \
        const enum status tried = (step);                                                          \
        if (tried != STATUS_DONE)                                                                  \
            return tried;                                                                          \
    } while (0)

/* Variables that are freed when their scope ends, as jansson's json_auto_t is:
 * `AUTO(buffer) line = {0};` by buffer_free(), and `AUTO_STRING *path = ...;` by free(). */
#define AUTO(type) __attribute__((cleanup(type##_free))) struct type
#define AUTO_STRING __attribute__((cleanup(string_free))) char
void string_free(char **string);

/* Whether standard error is a terminal on which a line can be redrawn. */
bool progress_is_shown(void);

/* Redraws "LABEL [bar] DETAIL" there, if so. Anything else that is printed clears it first. */
void progress_show(const char *label, double fraction, const char *detail);
void progress_clear(void);

/* Exits if an allocation failed, and otherwise returns its argument. */
__attribute__((returns_nonnull)) void *allocated(void *memory);

/* buffer_string() that exits if memory ran out. */
__attribute__((returns_nonnull)) const char *string_of(struct buffer *buffer);

/* Formats text of any length. Free it. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *string_printf(const char *format, ...);

/* Makes room for one more in an array of `count` items, which only this has allocated. */
__attribute__((returns_nonnull)) void *grown(void *array, size_t count, size_t item_size);
