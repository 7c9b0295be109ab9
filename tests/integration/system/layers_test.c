/* Holds every include of the product to the layer table in docs/architecture.md. */
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/support.h"

/* Each list holds the starts of the paths that a layer may include, besides libc's. */
#define PROTO "proto/"
#define CALENDAR "daemon/calendar/", PROTO
#define BASE "daemon/base/", PROTO
#define STATE "daemon/core/state/", BASE, CALENDAR
#define LIFECYCLE "daemon/core/lifecycle/", STATE
#define CORE "daemon/core/requests/", STATE
#define RECORD "daemon/record/", CORE
#define STORE "daemon/store/", RECORD
#define TRANSFER "daemon/transfer/", RECORD
#define RPC "daemon/rpc/", TRANSFER
#define SERVER "daemon/server/", "event2/", "systemd/", RPC, STORE
#define COMMON "client/common/", "client/lib/timerd.h", "jansson.h", PROTO
#define RUNNER "client/runner/", "client/enabler/", "systemd/", COMMON
#define CURSES "curses.h", "ncurses", "term.h"

static const struct layer {
    const char *start;
    const char *const *may_include;
} layers[] = {
    {"proto/", ARGS(PROTO)},
    {"daemon/base/", ARGS(BASE)},
    {"daemon/calendar/", ARGS(CALENDAR)},
    {"daemon/core/state/", ARGS(STATE)},
    {"daemon/core/lifecycle/", ARGS(LIFECYCLE)},
    {"daemon/core/requests/", ARGS("daemon/core/requests/", LIFECYCLE)},
    {"daemon/record/", ARGS(RECORD)},
    {"daemon/transfer/", ARGS(TRANSFER)},
    {"daemon/store/sqlite/", ARGS("sqlite3.h", STORE)},
    {"daemon/store/postgres/", ARGS("libpq-fe.h", STORE)},
    {"daemon/store/", ARGS(STORE)},
    {"daemon/rpc/", ARGS(RPC)},
    {"daemon/server/", ARGS(SERVER)},
    {"daemon/main.c", ARGS(SERVER)},
    {"daemon/fleet/", ARGS("daemon/fleet/", "openssl/", SERVER)},
    {"client/lib/", ARGS("client/lib/", "jansson.h", PROTO)},
    {"client/enabler/", ARGS("client/enabler/", "systemd/")},
    {"client/common/", ARGS(COMMON)},
    {"client/runner/", ARGS(RUNNER)},
    {"client/web/", ARGS("client/web/", "event2/", COMMON)},
    {"client/cli/", ARGS("client/cli/", "client/web/", "yaml.h", CURSES, RUNNER)},
};

/* Headers that only some may include, whatever their layer allows. The first match decides. */
static const struct secret {
    const char *const *headers;
    const char *const *readers;
} secrets[] = {
    {ARGS("daemon/store/sqlite/sqlite.h"), ARGS("daemon/store/sqlite/*", "daemon/main.c")},
    {ARGS("daemon/store/sqlite/"), ARGS("daemon/store/sqlite/*")},
    {ARGS("daemon/store/postgres/"), ARGS("daemon/store/postgres/*", "daemon/fleet/*")},
};

/* An include in angle brackets that starts with none of these is libc's. */
static const char *const *const beyond_libc =
    ARGS("proto/", "daemon/", "client/", "tests/", "timerd.h", "jansson", "sqlite3", "event",
         "systemd/", "check.h", "yaml.h", "libpq", "openssl/", CURSES);

/* The parts of libc that the core and its containers must do without: I/O, clocks and threads. */
static const char *const *const impure =
    ARGS("unistd.h", "fcntl.h", "dirent.h", "poll.h", "signal.h", "time.h", "pthread.h",
         "threads.h", "sys/time", "sys/socket.h", "sys/stat.h", "sys/epoll.h");

static bool starts_with_any(const char *text, const char *const *starts)
{
    for (; *starts; starts++) {
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return true;
    }
    return false;
}

static bool may_see(const char *file, const char *header)
{
    for (size_t i = 0; i < sizeof secrets / sizeof *secrets; i++) {
        if (!starts_with_any(header, secrets[i].headers))
            continue;
        for (const char *const *reader = secrets[i].readers; *reader; reader++) {
            if (fnmatch(*reader, file, 0) == 0)
                return true;
        }
        return false;
    }
    return true;
}

/* Whether `file`, a path from the top, may have this line. */
static bool allowed(const char *file, const char *line)
{
    char bracket[2];
    char header[256];
    if (sscanf(line, " # include %1[<\"]%255[^>\"]", bracket, header) != 2)
        return true;
    if (strstr(header, "..") || !may_see(file, header))
        return false;
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
        if (!starts_with_any(file, ARGS(layers[i].start)))
            continue;
        if (bracket[0] == '<' && !starts_with_any(header, beyond_libc))
            return !starts_with_any(file, ARGS("daemon/core/", "daemon/base/")) ||
                   !starts_with_any(header, impure);
        return starts_with_any(header, layers[i].may_include);
    }
    return false;
}

static int files_read;
static int breaches;

static int check_file(const char *path, const struct stat *status, int kind)
{
    (void)status;
    const char *ending = strrchr(path, '.');
    if (kind != FTW_F || !ending || (strcmp(ending, ".c") != 0 && strcmp(ending, ".h") != 0))
        return 0;
    files_read++;
    const char *file = path + strlen(source_root) + 1;
    char *rest = read_file(path, NULL);
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (!allowed(file, line)) {
            fprintf(stderr, "%s:%d: this layer may not have %s\n", file, number, line);
            breaches++;
        }
    }
    return 0;
}

TEST_EACH(every_include_stays_within_its_layer, 3)
{
    const char *const *folders = ARGS("proto", "daemon", "client");
    files_read = breaches = 0;
    ck_assert_int_eq(ftw(test_format("%s/%s", source_root, folders[_i]), check_file, 8), 0);
    ck_assert_int_gt(files_read, 0);
    ck_assert_int_eq(breaches, 0);
}

TEST(each_kind_of_breach_is_noticed)
{
    ck_assert(allowed("daemon/store/a.c", "#include \"proto/text.h\""));
    ck_assert(allowed("daemon/store/a.c", "#include <unistd.h>"));
    ck_assert(allowed("daemon/store/sqlite/a.c", "#include <sqlite3.h>"));
    ck_assert(allowed("daemon/core/requests/a.c", "#include \"daemon/core/lifecycle/fire.h\""));

    ck_assert(!allowed("daemon/store/a.c", "#include <sqlite3.h>"));
    ck_assert(!allowed("daemon/store/a.c", "#include \"daemon/store/sqlite/database.h\""));
    ck_assert(!allowed("daemon/base/a.c", "#include <time.h>"));
    ck_assert(!allowed("daemon/rpc/a.c", "#include \"daemon/core/lifecycle/fire.h\""));
    ck_assert(!allowed("daemon/core/state/a.h", "#include \"daemon/core/lifecycle/fire.h\""));
    ck_assert(!allowed("daemon/core/state/a.c", "#include \"daemon/rpc/rpc.h\""));
    ck_assert(!allowed("daemon/core/state/a.c", "  #  include <jansson.h>"));
    ck_assert(!allowed("daemon/core/state/a.c", "#include <unistd.h>"));
    ck_assert(!allowed("daemon/rpc/a.c", "#include <daemon/store/store.h>"));
    ck_assert(!allowed("proto/a.c", "#include \"proto/../daemon/core/core.h\""));
    ck_assert(!allowed("proto/a.c", "#include \"text.h\""));
    ck_assert(!allowed("client/cli/a.c", "#include \"client/lib/connection.h\""));
    ck_assert(!allowed("daemon/unlisted/a.c", "#include <stdio.h>"));
}
