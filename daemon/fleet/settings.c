#include "daemon/fleet/settings.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/fleet/address.h"
#include "daemon/server/log.h"
#include "proto/duration.h"

#define SOCKET_FOLDER "/run/timerd/fleet/"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
#define SOONEST_TAKEOVER (200 * MILLISECOND)

static const char usage[] =
    "Usage: timerd-fleet NAME [OPTION]...\n"
    "Serves the timers of the fleet NAME, which several hosts share through PostgreSQL.\n"
    "It stays in the foreground and logs to standard error.\n"
    "\n"
    "  --database URI             the database ($TIMERD_DATABASE, or else libpq's own\n"
    "                             variables and files)\n"
    "  --socket PATH              where clients connect (" SOCKET_FOLDER "NAME.sock)\n"
    "  --socket-mode MODE         its permissions, in octal (0600)\n"
    "  --listen HOST:PORT         where other hosts connect (a free port of the address\n"
    "                             that reaches the database)\n"
    "  --advertise HOST:PORT      the address that they are given (where it listens)\n"
    "  --takeover-after DURATION  how long the active host may be silent (3s)\n"
    "  --max-memory SIZE          memory of the fleet's timers (2G)\n"
    "  --max-total-memory SIZE    the same, but half of RAM by default; the lower holds\n"
    "  --max-connections N        connections of all hosts together (4096)\n"
    "  --spin DURATION            wake this long before a deadline and poll (off)\n"
    "  --log-level LEVEL          error, warning, notice, info or debug (info)\n"
    "  --help, --version\n"
    "\n"
    "Example, on each host:\n"
    "  timerd-fleet shop --database postgresql://timerd@db/shop &\n"
    "  timerctl --fleet shop status\n";

enum flag {
    FLAG_OF_TIMERD = 256,
    FLAG_DATABASE,
    FLAG_LISTEN,
    FLAG_ADVERTISE,
    FLAG_TAKEOVER_AFTER,
    FLAG_VERSION,
    FLAG_HELP = 'h',
    FLAG_NONE = 1, /* what getopt makes of an argument that is no option */
};

/* Flags with one value would be one flag to getopt, and so never ambiguous when cut short. */
static const struct option flags[] = {
    {"database", required_argument, NULL, FLAG_DATABASE},
    {"listen", required_argument, NULL, FLAG_LISTEN},
    {"advertise", required_argument, NULL, FLAG_ADVERTISE},
    {"takeover-after", required_argument, NULL, FLAG_TAKEOVER_AFTER},
    {"socket", required_argument, NULL, FLAG_OF_TIMERD - 1},
    {"socket-mode", required_argument, NULL, FLAG_OF_TIMERD - 2},
    {"max-memory", required_argument, NULL, FLAG_OF_TIMERD - 3},
    {"max-total-memory", required_argument, NULL, FLAG_OF_TIMERD - 4},
    {"max-connections", required_argument, NULL, FLAG_OF_TIMERD - 5},
    {"spin", required_argument, NULL, FLAG_OF_TIMERD - 6},
    {"log-level", required_argument, NULL, FLAG_OF_TIMERD - 7},
    {"help", no_argument, NULL, FLAG_HELP},
    {"version", no_argument, NULL, FLAG_VERSION},
    {NULL, 0, NULL, 0},
};

static bool take_uri(struct settings *settings, char *argument, struct fault *fault)
{
    static char *uri;
    free(uri);
    settings->login.uri = uri = strdup(argument);
    memset(argument, '*', strlen(argument));
    return uri || REFUSE_NO_MEMORY(fault);
}

static bool read_flag(struct settings *settings, const struct option *flag, char *value,
                      struct fault *fault)
{
    switch (flag->val) {
    case FLAG_DATABASE:
        return take_uri(settings, value, fault);
    case FLAG_LISTEN:
        settings->listen = value;
        return address_check(value, fault);
    case FLAG_ADVERTISE:
        settings->advertise = value;
        return address_check(value, fault);
    case FLAG_TAKEOVER_AFTER:
        return duration_parse(text_of(value), &settings->takeover_after, fault) &&
               ((settings->takeover_after >= SOONEST_TAKEOVER &&
                 settings->takeover_after <= HOUR) ||
                REFUSE_VALUE(fault, "give from 200ms to 1h"));
    default:
        return options_read_value(&settings->server, flag->name, value, fault);
    }
}

static bool read_name(struct settings *settings, const char *name)
{
    const size_t length = strlen(name);
    if (settings->login.fleet)
        log_message(LOG_ERR, "give only one fleet's name; the URI goes after --database");
    else if (length == 0 || length > LONGEST_FLEET_NAME || strspn(name, NAME_CHARACTERS) < length)
        log_message(LOG_ERR, "a fleet's name has 1 to %d letters, digits, - and _",
                    LONGEST_FLEET_NAME);
    else
        return (settings->login.fleet = name);
    return false;
}

static bool complete(struct settings *settings, struct fault *fault)
{
    struct options *server = &settings->server;
    if (!settings->login.fleet)
        return REFUSE_VALUE(fault, "give the fleet's name; see timerd-fleet --help");
    if (settings->advertise && !settings->listen)
        return REFUSE_VALUE(fault, "--advertise needs --listen, to say which port it leads to");
    if (!server->socket[0])
        snprintf(server->socket, sizeof server->socket, SOCKET_FOLDER "%s.sock",
                 settings->login.fleet);
    login_choose_sslmode(settings->login.uri);
    return login_check_uri(settings->login.uri, fault);
}

enum options_outcome settings_read(struct settings *settings, int count, char **arguments)
{
    const char *uri = getenv("TIMERD_DATABASE");
    *settings = (struct settings){.login.uri = uri ? uri : "", .takeover_after = 3 * SECOND};
    options_set_defaults(&settings->server);
    settings->server.socket_mode = 0600;
    struct fault fault;
    for (int flag, index, at = 1; (flag = getopt_long(count, arguments, "-:h", flags, &index)) >= 0;
         at = optind) {
        if (flag == FLAG_HELP || flag == FLAG_VERSION) {
            fputs(flag == FLAG_HELP ? usage : "timerd-fleet " TIMERD_VERSION "\n", stdout);
            return OPTIONS_ANSWERED;
        }
        if (flag == FLAG_NONE && read_name(settings, optarg))
            continue;
        if (flag == '?' || flag == ':')
            options_complain("timerd-fleet", flags, flag, arguments[at]);
        else if (flag != FLAG_NONE && read_flag(settings, &flags[index], optarg, &fault))
            continue;
        else if (flag != FLAG_NONE)
            log_message(LOG_ERR, "--%s: %s", flags[index].name, fault.message);
        return OPTIONS_WRONG;
    }
    for (; optind < count; optind++)
        if (!read_name(settings, arguments[optind]))
            return OPTIONS_WRONG;
    if (complete(settings, &fault))
        return OPTIONS_READ;
    log_message(LOG_ERR, "%s", fault.message);
    return OPTIONS_WRONG;
}
