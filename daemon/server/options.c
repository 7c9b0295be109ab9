#include "daemon/server/options.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/server/endpoint.h"
#include "daemon/server/log.h"
#include "daemon/server/machine.h"
#include "proto/duration.h"
#include "proto/protocol.h"
#include "proto/reader.h"
#include "proto/size.h"
#include "proto/suggest.h"

#define MODE_NOT_GIVEN ((mode_t)-1)
#define LONGEST_SPIN SECOND
#define EARLIEST_FAKE_TIME (INT64_C(946771200) * SECOND)

static const char usage[] =
    "Usage: timerd [OPTION]...\n"
    "Keeps named timers for other programs, which reach it over a Unix socket.\n"
    "It stays in the foreground and logs to standard error.\n"
    "\n"
    "  --socket PATH            where to listen (root: " SYSTEM_SOCKET_PATH ";\n"
    "                           others: $XDG_RUNTIME_DIR/" USER_SOCKET_NAME ")\n"
    "  --socket-mode MODE       its permissions, in octal (0600; 0666 for root's default)\n"
    "  --shared                 one namespace for all who can open the socket (0660)\n"
    "  --state-dir DIR          where durable timers are kept (root: /var/lib/timerd;\n"
    "                           others: $XDG_STATE_HOME/timerd)\n"
    "  --spin DURATION          wake this long before a deadline and poll (off)\n"
    "  --max-memory SIZE        memory of one namespace (2G)\n"
    "  --max-total-memory SIZE  memory of all namespaces (half of RAM, or of the\n"
    "                           cgroup's limit)\n"
    "  --max-connections N      connections of one uid (4096)\n"
    "  --fake-time INSTANT      for tests: start at this time, and stand still until\n"
    "                           `timerctl advance`; needs --socket and --state-dir\n"
    "  --log-level LEVEL        error, warning, notice, info or debug (info)\n"
    "  --help, --version\n"
    "\n"
    "SIZE is bytes, or takes a binary K, M or G.\n"
    "\n"
    "Example:\n"
    "  timerd --socket /tmp/try.sock --state-dir /tmp/try &\n"
    "  timerctl --socket /tmp/try.sock set tea 3m --wait\n";

enum flag {
    FLAG_SOCKET,
    FLAG_SOCKET_MODE,
    FLAG_SHARED,
    FLAG_STATE_DIR,
    FLAG_SPIN,
    FLAG_MAX_MEMORY,
    FLAG_MAX_TOTAL_MEMORY,
    FLAG_MAX_CONNECTIONS,
    FLAG_FAKE_TIME,
    FLAG_LOG_LEVEL,
    FLAG_HELP,
    FLAG_VERSION,
};

static const struct option flags[] = {
    {"socket", required_argument, NULL, FLAG_SOCKET},
    {"socket-mode", required_argument, NULL, FLAG_SOCKET_MODE},
    {"shared", no_argument, NULL, FLAG_SHARED},
    {"state-dir", required_argument, NULL, FLAG_STATE_DIR},
    {"spin", required_argument, NULL, FLAG_SPIN},
    {"max-memory", required_argument, NULL, FLAG_MAX_MEMORY},
    {"max-total-memory", required_argument, NULL, FLAG_MAX_TOTAL_MEMORY},
    {"max-connections", required_argument, NULL, FLAG_MAX_CONNECTIONS},
    {"fake-time", required_argument, NULL, FLAG_FAKE_TIME},
    {"log-level", required_argument, NULL, FLAG_LOG_LEVEL},
    {"help", no_argument, NULL, FLAG_HELP},
    {"version", no_argument, NULL, FLAG_VERSION},
    {NULL, 0, NULL, 0},
};

static bool read_path(char path[static PATH_MAX], const char *value, struct fault *fault)
{
    if (!value[0] || strlen(value) >= PATH_MAX)
        return REFUSE_VALUE(fault, "give a path of 1 to %d bytes", PATH_MAX - 1);
    snprintf(path, PATH_MAX, "%s", value);
    return true;
}

static bool read_whole_number(const char *value, int base, uint64_t least, uint64_t most,
                              uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(value, &end, base);
    return ascii_is_digit(value[0]) && !*end && errno == 0 && *number >= least && *number <= most;
}

static bool read_size(const char *value, uint64_t *size, struct fault *fault)
{
    int64_t bytes = 0;
    const bool is_read = size_parse(text_of(value), &bytes, fault);
    *size = (uint64_t)bytes;
    return is_read;
}

static bool read_level(const char *value, int *level, struct fault *fault)
{
    static const struct {
        const char *word;
        int level;
    } levels[] = {
        {"error", LOG_ERR},     {"err", LOG_ERR},   {"warning", LOG_WARNING}, {"warn", LOG_WARNING},
        {"notice", LOG_NOTICE}, {"info", LOG_INFO}, {"debug", LOG_DEBUG},
    };
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        *level = levels[i].level;
        if (strcasecmp(value, levels[i].word) == 0)
            return true;
    }
    return REFUSE_VALUE(fault, "give error, warning, notice, info or debug");
}

static bool read_flag(struct options *options, enum flag flag, const char *value,
                      struct fault *fault)
{
    uint64_t number;
    switch (flag) {
    case FLAG_SOCKET:
        return read_path(options->socket, value, fault);
    case FLAG_SHARED:
        options->is_shared = true;
        return true;
    case FLAG_STATE_DIR:
        return read_path(options->state_folder, value, fault);
    case FLAG_SOCKET_MODE:
        if (!read_whole_number(value, 8, 0, 0777, &number))
            return REFUSE_VALUE(fault, "give permissions in octal, such as 0660");
        options->socket_mode = (mode_t)number;
        return true;
    case FLAG_SPIN:
        return duration_parse(text_of(value), &options->spin, fault) &&
               (options->spin <= LONGEST_SPIN ||
                REFUSE_VALUE(fault, "give at most 1s; about 200us is enough on most machines"));
    case FLAG_MAX_MEMORY:
        return read_size(value, &options->max_memory, fault);
    case FLAG_MAX_TOTAL_MEMORY:
        return read_size(value, &options->max_total_memory, fault);
    case FLAG_MAX_CONNECTIONS:
        if (!read_whole_number(value, 10, 1, INT32_MAX, &number))
            return REFUSE_VALUE(fault, "give a whole number from 1");
        options->max_connections = (uint32_t)number;
        return true;
    case FLAG_FAKE_TIME:
        options->has_fake_time = true;
        return instant_parse(text_of(value), &options->fake_time, fault) &&
               (options->fake_time.time >= EARLIEST_FAKE_TIME ||
                REFUSE_VALUE(fault, "give a date from 2000-01-02 on, such as 2030-01-31T09:00:00Z; "
                                    "an earlier one looks like a clock that was never set"));
    default:
        return read_level(value, &options->log_level, fault);
    }
}

void options_complain(const char *program, const struct option *known, int problem,
                      const char *argument)
{
    /* What follows the name could be a password. */
    const int length = (int)strcspn(argument, "=:");
    const char *word = argument + strspn(argument, "-");
    struct suggestion suggestion = {.typed = {word, strcspn(word, "=")}};
    for (; known->name; known++)
        suggestion_offer(&suggestion, known->name);
    if (problem == ':')
        log_message(LOG_ERR, "%s needs a value; see %s --help", argument, program);
    else if (suggestion.best)
        log_message(LOG_ERR, "unknown option %.*s; did you mean --%s?", length, argument,
                    suggestion.best);
    else
        log_message(LOG_ERR, "unknown option %.*s; see %s --help", length, argument, program);
}

/* An empty variable counts as unset. */
static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && value[0] ? value : otherwise;
}

static bool default_socket(struct options *options)
{
    if (geteuid() == 0) {
        snprintf(options->socket, PATH_MAX, SYSTEM_SOCKET_PATH);
        if (options->socket_mode == MODE_NOT_GIVEN)
            options->socket_mode = 0666;
        return true;
    }
    char usual[32];
    snprintf(usual, sizeof usual, "/run/user/%u", geteuid());
    const char *folder = variable("XDG_RUNTIME_DIR", access(usual, W_OK) == 0 ? usual : NULL);
    if (!folder) {
        log_message(LOG_ERR, "XDG_RUNTIME_DIR is not set; set it, or give --socket");
        return false;
    }
    snprintf(options->socket, PATH_MAX, "%s/" USER_SOCKET_NAME, folder);
    return true;
}

static bool default_state_folder(char folder[static PATH_MAX])
{
    const char *from_systemd = variable("STATE_DIRECTORY", NULL);
    const char *state_home = variable("XDG_STATE_HOME", NULL);
    if (from_systemd) {
        snprintf(folder, PATH_MAX, "%.*s", (int)strcspn(from_systemd, ":"), from_systemd);
    } else if (geteuid() == 0) {
        snprintf(folder, PATH_MAX, "/var/lib/timerd");
    } else if (state_home) {
        snprintf(folder, PATH_MAX, "%s/timerd", state_home);
    } else {
        const struct passwd *user = variable("HOME", NULL) ? NULL : getpwuid(geteuid());
        const char *home = variable("HOME", user ? user->pw_dir : NULL);
        if (!home) {
            log_message(LOG_ERR, "neither XDG_STATE_HOME nor HOME is set; give --state-dir");
            return false;
        }
        snprintf(folder, PATH_MAX, "%s/.local/state/timerd", home);
    }
    return true;
}

void options_set_defaults(struct options *options)
{
    *options = (struct options){
        .socket_mode = MODE_NOT_GIVEN,
        .zone_folder = variable("TZDIR", "/usr/share/zoneinfo"),
        .local_zone_file = variable("TIMERD_LOCALTIME", "/etc/localtime"),
        .max_memory = UINT64_C(2) << 30,
        .max_total_memory = machine_memory("") / 2,
        .max_connections = 4096,
        .log_level = LOG_INFO,
    };
}

bool options_read_value(struct options *options, const char *name, const char *value,
                        struct fault *fault)
{
    for (const struct option *flag = flags; flag->name; flag++)
        if (flag->has_arg && strcmp(flag->name, name) == 0)
            return read_flag(options, (enum flag)flag->val, value, fault);
    return REFUSE_VALUE(fault, "there is no such option");
}

enum options_outcome options_read(struct options *options, int count, char **arguments)
{
    options_set_defaults(options);
    for (int flag, at = 1; (flag = getopt_long(count, arguments, "+:h", flags, NULL)) != -1;
         at = optind) {
        struct fault fault;
        if (flag == FLAG_HELP || flag == 'h' || flag == FLAG_VERSION) {
            fputs(flag == FLAG_VERSION ? "timerd " TIMERD_VERSION "\n" : usage, stdout);
            return OPTIONS_ANSWERED;
        }
        if (flag == '?' || flag == ':')
            options_complain("timerd", flags, flag, arguments[at]);
        else if (!read_flag(options, (enum flag)flag, optarg, &fault))
            log_message(LOG_ERR, "--%s %s: %s", flags[flag].name, optarg, fault.message);
        else
            continue;
        return OPTIONS_WRONG;
    }
    if (optind < count) {
        log_message(LOG_ERR, "unexpected argument \"%s\"; timers are set with timerctl",
                    arguments[optind]);
        return OPTIONS_WRONG;
    }

    if (options->has_fake_time && (!options->socket[0] || !options->state_folder[0])) {
        log_message(LOG_ERR, "--fake-time needs --socket and --state-dir, so that it cannot be "
                             "taken for the real daemon");
        return OPTIONS_WRONG;
    }
    if (options->is_shared && options->socket_mode == MODE_NOT_GIVEN)
        options->socket_mode = 0660;
    if (!options->socket[0] && !endpoint_is_inherited() && !default_socket(options))
        return OPTIONS_WRONG;
    if (options->socket_mode == MODE_NOT_GIVEN)
        options->socket_mode = 0600;
    const bool has_folder = options->state_folder[0] || default_state_folder(options->state_folder);
    return has_folder ? OPTIONS_READ : OPTIONS_WRONG;
}
