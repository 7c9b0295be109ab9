#include "client/cli/text/date.h"

#include <ctype.h>

#include "proto/civil.h"
#include "proto/text.h"

struct phrase date_make_iso(const char *text)
{
    static const char *const layouts[] = {"%Y-%m-%d",  "%Y/%m/%d", "%Y.%m.%d",  "%d %b %Y",
                                          "%d %b, %Y", "%b %d %Y", "%b %d, %Y", "%d-%b-%Y"};
    struct tm named = {0};
    const char *after_weekday = strptime(text, "%a", &named);
    const char *start = after_weekday ? after_weekday + strspn(after_weekday, ", ") : text;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct tm fields = {0};
        const char *rest = strptime(start, layouts[i], &fields);
        /* %Y also takes the 03 of "03/04/2027", whose order nobody can tell. */
        if (!rest || fields.tm_year < 0 || isdigit((uint8_t)*rest))
            continue;
        const struct civil_date date = {fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday};
        if (!after_weekday || civil_weekday(civil_day_number(date)) == named.tm_wday)
            return phrase_of("%d-%02d-%02d%s", date.year, date.month, date.day, rest);
    }
    return phrase_of("%s", text);
}
