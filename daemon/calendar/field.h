/* What the two parsers share: the fields of a date, their values, and how a bad one is refused. */
#pragma once

#include "daemon/calendar/calendar.h"

enum field {
    FIELD_SECOND,
    FIELD_MINUTE,
    FIELD_HOUR,
    FIELD_DAY,
    FIELD_DAY_FROM_END, /* 1 is a month's last day */
    FIELD_MONTH,
    FIELD_WEEKDAY, /* 0 and 7 are Sunday */
    FIELD_YEAR,
};

/* Real expressions have under a tenth of this; the limit keeps parsing off the loop's time. */
#define EXPRESSION_BYTES 4096

/* A field being read into a calendar. */
struct field_parser {
    enum field field;
    struct text text; /* the whole field, for messages */
    struct calendar *calendar;
    struct fault *fault;
};

/* The values first, first + step, and so on up to last. */
struct field_range {
    int32_t first;
    int32_t last;
    int32_t step;
};

/* Every value of the field. */
struct field_range field_whole_range(enum field field);

/* The number that a month's or weekday's name, or three or more letters of it, stands for; or -1.
 */
int32_t field_value_of_name(enum field field, struct text name);

/* Consumes a number in range, or a name. */
bool field_read_value(const struct field_parser *parser, struct text *rest, int32_t *value);

/* Consumes "/STEP" if that is next. */
bool field_read_step(const struct field_parser *parser, struct text *rest, int32_t *step);

/* Adds the values to the calendar, refusing a range that runs backwards. */
bool field_add(const struct field_parser *parser, struct field_range range);

/* Refuses the field, naming it and its range. `reason` continues "the hour field "25" ...". */
__attribute__((cold)) void field_fault(const struct field_parser *parser, const char *reason);
#define REFUSE_FIELD(parser, reason) (field_fault(parser, reason), false)

/* The expression without the space around it or a comment after it, which starts at a word that
 * starts with one of `comment_marks`. Refuses what is empty or too long. */
bool field_trim_expression(struct text *expression, struct text comment_marks, struct fault *fault);

bool field_refuse_empty(struct fault *fault);

/* Takes the next line of a list that is neither blank nor only a comment; false if there is none.
 */
bool field_next_line(struct text *rest, struct text *line);

/* Makes a refusal say which line of a list it is about, and is false. */
bool field_blame_line(struct text line, struct fault *fault);

/* Gives equal sets of days one form, and refuses a calendar that matches no date. */
bool field_finish_expression(struct calendar *calendar, struct fault *fault);
