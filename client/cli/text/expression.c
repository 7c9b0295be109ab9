#include "client/cli/text/expression.h"

#include <ctype.h>
#include <stdint.h>
#include <strings.h>

#include "client/common/output.h"

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* Where the zone starts in "CRON_TZ=UTC ...", or NULL. */
static const char *zone_set_by(const char *at)
{
    return starts_with(at, "CRON_TZ=") || starts_with(at, "TZ=") ? strchr(at, '=') + 1 : NULL;
}

/* Jenkins's H, which stands for a value chosen by a hash. */
static bool is_hash(const char *field)
{
    return field[0] == 'H' && !isalpha((uint8_t)field[1]);
}

/* Cron starts with '@' and a word, or with a minute; and it never has a ':' in its fields. */
bool expression_is_cron(const char *expression)
{
    const char *at = expression + strspn(expression, " \t");
    if (zone_set_by(at) || is_hash(at))
        return true;
    if (at[0] == '@' || isalpha((uint8_t)at[0]))
        return at[0] == '@' && !isdigit((uint8_t)at[1]);
    size_t fields = 0;
    for (; *at && fields < 5; fields++) {
        const size_t length = strcspn(at, " \t");
        if (memchr(at, ':', length))
            return false;
        at += length + strspn(at + length, " \t");
    }
    return fields >= 3;
}

static bool has_random_field(const char *at)
{
    for (; *at; at += strspn(at, " \t")) {
        const size_t length = strcspn(at, " \t");
        if (is_hash(at) || memchr(at, '~', length))
            return true;
        at += length;
    }
    return false;
}

void expression_advise(const char *expression)
{
    const char *at = expression + strspn(expression, " \t");
    const char *zone = zone_set_by(at);
    if (zone)
        hint("Give the zone apart: --tz %.*s", (int)strcspn(zone, " \t"), zone);
    else if (starts_with(at, "@every"))
        hint("A period needs no expression: timerctl set NAME --every%s", at + strlen("@every"));
    else if (starts_with(at, "@reboot"))
        hint("For once in each boot: timerctl set NAME --boot 0");
    else if (expression_is_cron(at) && has_random_field(at))
        hint("For a random time, give the earliest one, and to 'timerctl set' add --jitter "
             "DURATION.");
}
