#include "client/cli/flag.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "client/cli/command.h"
#include "proto/duration.h"

const char *flag_value(const struct invocation *invocation, const char *name)
{
    for (size_t i = invocation->flag_count; i-- > 0;)
        if (strcmp(invocation->flags[i].flag->name, name) == 0)
            return invocation->flags[i].value;
    return NULL;
}

bool flag_was_given(const struct invocation *invocation, const char *name, const char *value)
{
    for (size_t i = 0; i < invocation->flag_count; i++)
        if (strcmp(invocation->flags[i].flag->name, name) == 0 &&
            strcmp(invocation->flags[i].value, value) == 0)
            return true;
    return false;
}

enum status flag_integer(const struct invocation *invocation, const char *name, int64_t min,
                         int64_t max, int64_t *integer)
{
    const char *value = flag_value(invocation, name);
    if (!value)
        return STATUS_DONE;
    char *end;
    errno = 0;
    const int64_t read = strtoll(value, &end, 10);
    if (end == value || *end != '\0' || errno != 0)
        return FAIL(STATUS_USAGE, "--%s takes a whole number, not '%s'", name, value);
    if (read < min || read > max)
        return FAIL(STATUS_USAGE, "--%s must be at %s %" PRId64 ", not %s", name,
                    read < min ? "least" : "most", read < min ? min : max, value);
    *integer = read;
    return STATUS_DONE;
}

enum status flag_duration(const struct invocation *invocation, const char *name, nanos *duration)
{
    const char *value = flag_value(invocation, name);
    struct fault fault;
    if (value && !duration_parse(text_of(value), duration, &fault))
        return FAIL(STATUS_USAGE, "--%s: %s", name, fault.message);
    return STATUS_DONE;
}

enum status flag_time(const struct invocation *invocation, struct link *link, const char *name,
                      enum direction direction, nanos *time)
{
    const char *value = flag_value(invocation, name);
    struct when when = {.time = *time};
    TRY(info_fetch(link));
    const struct when_context context = {flag_value(invocation, "tz"), moment_now(), direction};
    if (value && !when_parse(name, value, context, &when))
        return STATUS_REFUSED;
    *time = when.time;
    return STATUS_DONE;
}

enum status flag_exclude(const struct invocation *invocation, const char *one, const char *other)
{
    return flag_value(invocation, one) && flag_value(invocation, other)
               ? MISUSED(invocation, "give --%s or --%s, not both", one, other)
               : STATUS_DONE;
}

struct link_choice flag_link_choice(const struct invocation *invocation)
{
    return (struct link_choice){
        .socket = flag_value(invocation, "socket"),
        .fleet = flag_value(invocation, "fleet"),
        .system = flag_value(invocation, "system"),
        .user = flag_value(invocation, "user"),
        .namespace = flag_value(invocation, "namespace"),
        .json = invocation->json,
        .names_zone = flag_value(invocation, "tz"),
    };
}
