#include "daemon/server/log.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/moment.h"
#include "proto/text.h"

enum {
    BURST = 10,
    INTERVAL_SECONDS = 30,
    MOST_SITES = 32,
    MESSAGE_BYTES = 1024,
};

struct site {
    const char *format;
    int priority;
    uint32_t count;
    nanos since;
    uint64_t suppressed;
};

static int least_urgent = LOG_INFO;
static bool is_journal;
static struct site sites[MOST_SITES];

void log_init(int level)
{
    least_urgent = level;
    /* The variable is inherited, so it counts only if it names our own standard error. */
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat status;
    char identity[48];
    if (!stream || fstat(STDERR_FILENO, &status) < 0)
        return;
    snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)status.st_dev,
             (uintmax_t)status.st_ino);
    is_journal = strcmp(stream, identity) == 0;
}

static struct site *site_of(const char *format, int priority)
{
    struct site *site = sites;
    while (site->format && (site->format != format || site->priority != priority) &&
           site < sites + MOST_SITES - 1)
        site++;
    site->format = format;
    site->priority = priority;
    return site;
}

static bool is_within_rate(struct site *site)
{
    const nanos now = moment_on(CLOCK_MONOTONIC);
    if (site->count == 0 || now - site->since >= INTERVAL_SECONDS * SECOND) {
        site->since = now;
        site->count = 0;
    }
    if (site->count == BURST) {
        site->suppressed++;
        return false;
    }
    site->count++;
    return true;
}

static void write_line(int priority, char *message, const char *note)
{
    text_make_printable(message);
    if (is_journal)
        fprintf(stderr, "<%d>%s%s\n", priority, message, note);
    else
        fprintf(stderr, "%s: %s%s%s\n", program_invocation_short_name,
                priority == LOG_WARNING ? "warning: " : "", message, note);
}

void log_unlimited(const char *message)
{
    char copy[MESSAGE_BYTES];
    snprintf(copy, sizeof copy, "%s", message);
    if (LOG_INFO <= least_urgent)
        write_line(LOG_INFO, copy, "");
}

__attribute__((format(printf, 2, 0))) static void say(int priority, const char *format,
                                                      va_list arguments)
{
    struct site *site = site_of(format, priority);
    if (!is_within_rate(site))
        return;

    char message[MESSAGE_BYTES];
    vsnprintf(message, sizeof message, format, arguments);
    char note[80] = "";
    if (site->suppressed > 0)
        snprintf(note, sizeof note, " (%" PRIu64 " like this were suppressed)", site->suppressed);
    else if (site->count == BURST)
        snprintf(note, sizeof note, " (more like this are suppressed for now)");
    site->suppressed = 0;
    write_line(priority, message, note);
}

void log_message(int priority, const char *format, ...)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    if (priority > least_urgent)
        return;
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&mutex);
    say(priority, format, arguments);
    pthread_mutex_unlock(&mutex);
    va_end(arguments);
}
