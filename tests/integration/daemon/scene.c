#include "tests/integration/daemon/scene.h"

#include <dirent.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "proto/duration.h"

struct client *bare_scene(void)
{
    return client_connect(daemon_start(NULL));
}

struct client *scene(void)
{
    struct client *client = bare_scene();
    call(client, "clock.create", "{'name':'m','manual':true}");
    call(client, "subscribe", "{}");
    return client;
}

struct client *another(const struct client *client)
{
    return client_connect(client->daemon);
}

struct client *watcher_of(const struct client *client)
{
    struct client *watcher = another(client);
    call(watcher, "subscribe", "{'changes':true}");
    return watcher;
}

void(expect_words)(const char *text, const char *words)
{
    if (!strcasestr(text, words))
        test_fail("expected \"%s\" in: %s", words, text);
}

void fill_unchecked(struct client *client, const char *prefix, int count, const char *params)
{
    struct buffer lines = {0};
    for (int i = 0; i < count; i++) {
        buffer_printf(&lines,
                      "{'jsonrpc':'2.0','method':'timer.set','params':{'name':'%s%d',%s}}\n",
                      prefix, i, params);
    }
    send_line(client, "%s", buffer_string(&lines));
    buffer_free(&lines);
}

void fill(struct client *client, const char *prefix, int count, const char *params)
{
    const long long before = stat_of(client, "timers");
    fill_unchecked(client, prefix, count, params);
    expect_stats(client, "{'timers':%lld}", before + count);
}

char *repeat(const char *piece, size_t count)
{
    const size_t length = strlen(piece);
    char *text = test_keep(calloc(length * count + 1, 1));
    for (size_t i = 0; i < length * count; i++)
        text[i] = piece[i % length];
    return text;
}

bool line_has(const struct client *client, const char *text)
{
    return memmem(client->line.bytes, client->line.length, text, strlen(text)) != NULL;
}

void let_pass(const struct client *client, const char *duration)
{
    struct client *sleeper = another(client);
    const json_t *reply = try_call(sleeper, "namespace.use", "{'gid':%u}", (unsigned)getegid());
    /* A fleet has no other namespace in which a timer could fire unheard. */
    if (json_object_get(reply, "error")) {
        client_close(sleeper);
        nanos time;
        struct fault fault;
        ck_assert(duration_parse(text_of(duration), &time, &fault));
        usleep((useconds_t)(time / MICROSECOND));
        return;
    }
    call(sleeper, "subscribe", "{'match':'let-pass'}");
    call(sleeper, "timer.set", "{'name':'let-pass','after':'%s','lifetime':'memory'}", duration);
    expect_fired(sleeper, "{}");
    client_close(sleeper);
}

double unix_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool is_fleet(struct client *client)
{
    return json_object_get(call(client, "daemon.info", "{}"), "fleet") != NULL;
}

double wall_reached(struct client *client)
{
    return is_fleet(client) ? number_at(call(client, "clock.get", "{'name':'realtime'}"), "now")
                            : unix_now();
}

long long status_field(const struct daemon *daemon, const char *field)
{
    const char *status = read_file(test_format("/proc/%d/status", daemon->process->pid), NULL);
    const char *line = strstr(status, test_format("\n%s:", field));
    if (!line)
        test_skip(test_format("the kernel does not report %s", field));
    return strtoll(strchr(line, ':') + 1, NULL, 10);
}

int open_descriptors(const struct daemon *daemon)
{
    DIR *folder = opendir(test_format("/proc/%d/fd", daemon->process->pid));
    if (!folder)
        test_fail("cannot list the daemon's descriptors: %m");
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

nanos cpu_time(const struct daemon *daemon)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(daemon->process->pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        test_fail("cannot read the daemon's CPU time");
    return used.tv_sec * SECOND + used.tv_nsec;
}
