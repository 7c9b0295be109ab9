#include "client/cli/text/zone.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "client/common/format.h"
#include "client/common/output.h"
#include "proto/zone_name.h"

#define MACHINE_ZONE_FILE "/etc/localtime"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static bool insists_on_names;

const char *zone_folder(void)
{
    const char *folder = getenv("TZDIR");
    return folder && *folder ? folder : "/usr/share/zoneinfo";
}

static bool is_installed(const char *zone)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", zone_folder(), zone);
    return access(path, F_OK) == 0;
}

/* The zone in a path such as /usr/share/zoneinfo/Europe/Berlin, or NULL. */
static const char *name_in_path(const char *path)
{
    const char *folder = strstr(path, "/zoneinfo/");
    return folder ? folder + strlen("/zoneinfo/") : NULL;
}

/* The zone that equals a rule of whole hours with no daylight saving, such as "JST-9"; else "". */
static struct phrase zone_of_rule(const char *rule)
{
    const char *closing = rule[0] == '<' ? strchr(rule, '>') : NULL;
    const char *offset = closing ? closing + 1 : rule + strspn(rule, LETTERS);
    char *end;
    const long hours_west = strtol(offset, &end, 10);
    if (offset - rule < 3 || end == offset || *end != '\0' || hours_west < -14 || hours_west > 12)
        return (struct phrase){""};
    return hours_west ? phrase_of("Etc/GMT%+ld", hours_west) : phrase_of("UTC");
}

static const char *zone_of_environment(void)
{
    const char *zone = getenv("TZ");
    if (!zone)
        return NULL;
    zone += zone[0] == ':';
    if (zone[0] == '/' && name_in_path(zone))
        return name_in_path(zone);
    if (strcmp(zone, MACHINE_ZONE_FILE) == 0)
        return NULL;
    return zone[0] ? zone : "UTC";
}

const char *zone_of_machine(void)
{
    static char target[PATH_MAX];
    const ssize_t length = readlink(MACHINE_ZONE_FILE, target, sizeof target - 1);
    if (length < 0)
        return errno == ENOENT ? "UTC" : NULL;
    target[length] = '\0';
    return name_in_path(target);
}

void zone_insist_on_names(void)
{
    insists_on_names = true;
}

static const char *name_machine_zone(void)
{
    static bool has_warned;
    const char *name = zone_of_machine();
    if (!name && !has_warned)
        complain("warning: " MACHINE_ZONE_FILE " is no link to a named zone, so the fleet reads "
                 "times in UTC; give --tz");
    has_warned = !name;
    return name;
}

const char *zone_name(const char *chosen)
{
    static struct phrase mended;
    const char *zone = chosen ? chosen : zone_of_environment();
    if (!zone || strcmp(zone, "local") == 0)
        return insists_on_names ? name_machine_zone() : zone;
    if (is_installed(zone))
        return zone;
    struct phrase name = phrase_of("%s", zone);
    zone_name_mend_case(zone_folder(), name.text);
    /* To people "--tz UTC+2" is east of Greenwich, and to libc it is west, so it stays refused. */
    if (!is_installed(name.text))
        name = chosen ? (struct phrase){""} : zone_of_rule(zone);
    if (!name.text[0])
        return zone;
    mended = name;
    return mended.text;
}

bool zone_is_rule(const char *name)
{
    return !is_installed(name) && strpbrk(name, "0123456789");
}

char *zone_enter(const char *chosen)
{
    const char *before = getenv("TZ");
    char *saved = before ? allocated(strdup(before)) : NULL;
    if (chosen && strcmp(chosen, "local") == 0)
        unsetenv("TZ");
    else if (chosen)
        setenv("TZ", zone_name(chosen), 1);
    tzset();
    return saved;
}

void zone_leave(char *saved)
{
    if (saved)
        setenv("TZ", saved, 1);
    else
        unsetenv("TZ");
    free(saved);
    tzset();
}
