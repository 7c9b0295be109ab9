#include "client/common/link.h"

#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* Even at its deadline a call gets this long, so that a timeout of 0 still sees how things stand.
 */
#define LEAST_PATIENCE SECOND
#define RETRY_INTERVAL_MS 50

static enum status choose_socket(struct link *link)
{
    const char *path = link->choice.socket;
    const bool system = link->choice.system;
    const bool user = link->choice.user;
    const char *fleet = link->choice.fleet;
    if ((path != NULL) + system + user + (fleet != NULL) > 1)
        return FAIL(STATUS_USAGE, "give only one of --socket, --system, --user and --fleet");
    if (fleet && (!*fleet || strchr(fleet, '/')))
        return FAIL(STATUS_USAGE, "--fleet takes a fleet's name, not '%s'; --socket takes a path",
                    fleet);
    if (path && !*path)
        return FAIL(STATUS_USAGE, "--socket needs a path, and this one is empty");
    if (path)
        snprintf(link->path, sizeof link->path, "%s", path);
    else if (fleet)
        snprintf(link->path, sizeof link->path, FLEET_SOCKET_FOLDER "%s.sock", fleet);
    else
        timerd_socket_path(system ? TIMERD_SCOPE_SYSTEM
                           : user ? TIMERD_SCOPE_USER
                                  : TIMERD_SCOPE_DEFAULT,
                           link->path, sizeof link->path);
    return STATUS_DONE;
}

static enum status choose_namespace(struct link *link, const char *choice)
{
    const bool is_user = strncmp(choice, "user:", strlen("user:")) == 0;
    if (!is_user && strncmp(choice, "group:", strlen("group:")) != 0)
        return FAIL(STATUS_USAGE, "--namespace takes user:NAME or group:NAME, not '%s'", choice);
    const char *name = strchr(choice, ':') + 1;
    const struct passwd *user = is_user ? getpwnam(name) : NULL;
    const struct group *group = is_user ? NULL : getgrnam(name);
    char *end;
    int64_t id = strtoll(name, &end, 10);
    if (user || group)
        id = user ? user->pw_uid : group->gr_gid;
    else if (end == name || *end != '\0' || id < 0 || id >= UINT32_MAX)
        return FAIL(STATUS_USAGE, "--namespace: there is no %s '%s'", is_user ? "user" : "group",
                    name);
    if (!is_user || id != geteuid()) {
        link->namespace_key = is_user ? "uid" : "gid";
        link->namespace_id = id;
    }
    return STATUS_DONE;
}

enum status link_start(struct link *link, struct link_choice choice)
{
    *link = (struct link){.choice = choice, .json = choice.json, .deadline = NEVER, .wake_fd = -1};
    TRY(choose_socket(link));
    return choice.namespace ? choose_namespace(link, choice.namespace) : STATUS_DONE;
}

void link_end(struct link *link)
{
    timerd_close(link->connection);
    buffer_free(&link->timer);
    link->connection = link->timerd = NULL;
    link->is_reconnecting = false;
}

struct phrase link_namespace(const struct link *link)
{
    const uint32_t id = link->namespace_key ? (uint32_t)link->namespace_id : geteuid();
    if (link->choice.fleet)
        return phrase_of("fleet:%s", link->choice.fleet);
    if (text_equal(text_of(link->namespace_key), TEXT("gid"))) {
        const struct group *group = getgrgid(id);
        return group ? phrase_of("group:%s", group->gr_name) : phrase_of("group:%u", id);
    }
    const struct passwd *user = getpwuid(id);
    return user ? phrase_of("user:%s", user->pw_name) : phrase_of("user:%u", id);
}

enum status status_for(int64_t returned)
{
    switch (returned) {
    case TIMERD_NOT_FOUND:
        return STATUS_NO_TIMER;
    case TIMERD_EXISTS:
        return STATUS_EXISTS;
    case TIMERD_NOT_SAVED:
        return STATUS_NOT_SAVED;
    case TIMERD_DISCONNECTED:
    case TIMERD_AWAY:
        return STATUS_NO_DAEMON;
    case TIMERD_TIMED_OUT:
        return STATUS_TIMED_OUT;
    default:
        return returned >= 0 ? STATUS_DONE : STATUS_REFUSED;
    }
}

static void note_loss(struct link *link)
{
    if (!link->reconnects)
        complain("no answer from %s: %s", link->path, timerd_error_message(link->timerd));
    else if (!link->quiet)
        complain("lost the daemon at %s; waiting for it to come back", link->path);
    link->timerd = NULL;
}

static void explain_refusal(const struct link *link, int64_t returned)
{
    const char *zone = getenv("TZ");
    complain("%s", timerd_error_message(link->timerd));
    if (strcmp(timerd_error_param(link->timerd), "tz") == 0 && zone && !link->choice.names_zone)
        hint("$TZ, which is '%s', is the default zone; --tz overrides it.", zone);
    if (returned == TIMERD_UNKNOWN_METHOD)
        hint("If the daemon is older than timerctl " TIMERD_VERSION ", restart it.");
}

enum status link_check(struct link *link, int64_t returned)
{
    if (returned == TIMERD_DISCONNECTED && link->is_reconnecting) {
        complain("gave up on %s: %s", link->path, timerd_error_message(link->connection));
        link_end(link);
        return STATUS_REFUSED;
    }
    if (status_for(returned) == STATUS_NO_DAEMON && link->timerd)
        note_loss(link);
    else if (returned < 0 && returned != TIMERD_TIMED_OUT && link->timerd && !link->quiet &&
             !(link->expected && strcmp(timerd_error_param(link->timerd), link->expected) == 0))
        explain_refusal(link, returned);
    return status_for(returned);
}

/* Commands must go on while the daemon is away, so no request waits for it. */
static int start_reconnecting(struct link *link)
{
    if (!link->reconnects || !link->timerd)
        return TIMERD_OK;
    const int returned = timerd_use_reconnect(
        link->timerd,
        TIMERD_RECONNECT_NO_WAIT | (link->resumes ? 0U : TIMERD_RECONNECT_NAMESPACE_ONLY));
    link->is_reconnecting |= returned == TIMERD_OK;
    return returned;
}

static int64_t call(struct link *link, const char *method, const char *params, struct text *result)
{
    const char *text;
    const nanos soonest = moment_on(CLOCK_MONOTONIC) + LEAST_PATIENCE;
    timerd_use_timeout(link->timerd, milliseconds_until(nanos_max(link->deadline, soonest)));
    const int64_t returned = timerd_call(link->timerd, method, params, &text);
    if (result)
        *result = text_of(text);
    return returned;
}

static enum status check_trust(const struct link *link)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(timerd_fd(link->timerd), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return FAIL(STATUS_REFUSED, "cannot tell who runs %s: %s", link->path, strerror(errno));
    if (peer.uid != 0 && peer.uid != geteuid())
        return FAIL(
            STATUS_REFUSED,
            "will not run commands from %s: that daemon belongs to uid %u, not to root or you",
            link->path, (unsigned)peer.uid);
    return STATUS_DONE;
}

/* libtimerd sees to it that every later connection has the same peer and namespace. */
static enum status greet(struct link *link)
{
    link->was_connected = true;
    enum status status = link->must_trust ? check_trust(link) : STATUS_DONE;
    const struct phrase params = phrase_of(
        "{\"%s\":%" PRId64 "}", link->namespace_key ? link->namespace_key : "", link->namespace_id);
    if (status == STATUS_DONE && link->namespace_key)
        status = link_check(link, call(link, "namespace.use", params.text, NULL));
    if (status != STATUS_DONE)
        link_end(link);
    return status;
}

static void explain_no_daemon(const struct link *link, int cause)
{
    const char *path = link->path;
    const char *fleet = link->choice.fleet;
    char user_path[PATH_MAX];
    timerd_socket_path(TIMERD_SCOPE_USER, user_path, sizeof user_path);
    complain("cannot reach timerd at %s: %s", path, strerror(cause));
    if (fleet && cause == EACCES) {
        hint("A fleet's socket is for root, and for the group that its socket unit names.");
    } else if (fleet) {
        hint("Join it on this host with: sudo systemctl start timerd-fleet@%s.socket", fleet);
    } else if (cause == EACCES) {
        hint("That socket is closed to you. Start your own daemon with 'timerd', and use --user.");
    } else if (strcmp(path, SYSTEM_SOCKET_PATH) == 0) {
        hint("Start the system's daemon:  sudo systemctl start timerd.socket");
        hint("or one of your own:         systemctl --user start timerd.socket");
        hint("or one in a terminal:       timerd");
    } else if (strcmp(path, user_path) == 0) {
        hint("Start it with 'systemctl --user start timerd.socket', or run 'timerd'.");
    } else {
        hint("Start one there with: timerd --socket %s", path);
    }
}

enum status link_connect(struct link *link)
{
    if (link->timerd)
        return link_check(link, start_reconnecting(link));
    for (bool has_waited = false; !link->was_connected; has_waited = true) {
        link->timerd = link->connection = timerd_connect(link->path);
        const int cause = link->timerd ? ECONNREFUSED : errno;
        const enum status status = link->timerd ? greet(link) : STATUS_NO_DAEMON;
        if (status != STATUS_NO_DAEMON)
            return status == STATUS_DONE ? link_check(link, start_reconnecting(link)) : status;
        if ((cause != ENOENT && cause != ECONNREFUSED) ||
            moment_on(CLOCK_MONOTONIC) >= link->awaited_until) {
            if (!link->was_connected)
                explain_no_daemon(link, cause);
            break;
        }
        if (!has_waited)
            complain("no daemon is at %s; waiting a moment, in case it is restarting", link->path);
        link->was_connected = false;
        poll(NULL, 0, RETRY_INTERVAL_MS);
    }
    return STATUS_NO_DAEMON;
}

enum status link_call(struct link *link, const char *method, const char *params,
                      struct text *result)
{
    if (result)
        *result = (struct text){0};
    TRY(link_connect(link));
    return link_check(link, call(link, method, params, result));
}

enum status link_request(struct link *link, const char *method, const char *params,
                         struct text *result)
{
    TRY(link_call(link, method, params, result));
    if (link->json)
        print_text(*result);
    return STATUS_DONE;
}

enum status link_try(struct link *link, const char *method, const char *params, struct text *result)
{
    const bool was_quiet = link->quiet;
    link->quiet = true;
    const enum status status = link_call(link, method, params, result);
    link->quiet = was_quiet;
    return status;
}

enum status link_find(struct link *link, const char *method, const char *params,
                      struct text *result)
{
    *result = (struct text){0};
    TRY(link_connect(link));
    const int64_t returned = call(link, method, params, result);
    return returned == TIMERD_NOT_FOUND ? STATUS_DONE : link_check(link, returned);
}

enum status link_get(struct link *link, const char *name, int64_t id, struct text *timer)
{
    const enum status status = link_find(link, "timer.get", OBJECT(TARGET(name, id)), timer);
    link->timer.length = 0;
    buffer_add(&link->timer, *timer);
    if (timer->bytes)
        *timer = text_of(string_of(&link->timer));
    return status;
}

struct pages pages_of(struct link *link, const char *method, const char *key, const char *filters)
{
    struct pages pages = {link, method, key, .items = items_of((struct text){0})};
    if (strcmp(filters, "{}") != 0)
        buffer_add(&pages.params, (struct text){filters, strlen(filters) - 1});
    if (strcmp(method, "timer.list") == 0 && !field_exists(text_of(filters), "limit"))
        put_integer(&pages.params, "limit", LIMIT_PAGE_ITEMS);
    pages.filters_length = pages.params.length;
    return pages;
}

bool pages_next(struct pages *pages, struct text *item)
{
    while (!items_next(&pages->items, item)) {
        if (pages->page.bytes && !field_exists(pages->page, "cursor"))
            return false;
        pages->params.length = pages->filters_length;
        put_json(&pages->params, "cursor", scan_find(pages->page, "cursor"));
        pages->asker->listed =
            link_call(pages->asker, pages->method, object_text(&pages->params), &pages->page);
        if (pages->asker->listed != STATUS_DONE)
            return false;
        pages->items = items_of(scan_find(pages->page, pages->array));
    }
    return true;
}

void pages_free(struct pages *pages)
{
    buffer_free(&pages->params);
}

enum status link_list(struct link *link, const char *method, struct buffer *params, const char *key,
                      void (*visit)(struct text item, void *context), void *context)
{
    FOR_EACH_LISTED (item, link, method, key, object_text(params))
        visit(item, context);
    buffer_free(params);
    return link->listed;
}

static void note_return(struct link *link)
{
    if (!link->timerd && !link->quiet)
        complain("reconnected");
    link->timerd = link->connection;
}

enum status link_take(struct link *link, const struct timerd_event **event)
{
    int returned = start_reconnecting(link);
    *event = NULL;
    if (returned < 0)
        return link_check(link, returned);
    do
        returned = timerd_next(link->connection, 0, event);
    while (returned > 0 && (*event)->status == TIMERD_AWAY);
    if (returned <= 0)
        return link_check(link, returned);

    const int32_t type = (*event)->type;
    if (type == TIMERD_EVENT_RECONNECTED)
        note_return(link);
    if (type == TIMERD_EVENT_AWAY || (type == TIMERD_EVENT_RECONNECTED && !link->resumes))
        *event = NULL;
    return type == TIMERD_EVENT_AWAY ? link_check(link, TIMERD_AWAY) : STATUS_DONE;
}

struct pollfd link_watched(const struct link *link)
{
    return (struct pollfd){timerd_fd(link->connection), timerd_poll_events(link->connection), 0};
}

/* Sleeps until the socket is ready or `wake`. Asking nothing of standard output still reports a
 * terminal that has closed, or a pipe whose reader has gone. */
static void doze(const struct link *link, nanos wake)
{
    output_flush();
    struct pollfd watched[] = {
        link_watched(link), {STDOUT_FILENO, 0, 0}, {link->wake_fd, POLLIN, 0}};
    poll(watched, COUNT_OF(watched), milliseconds_until(nanos_min(wake, link->deadline)));
    if (watched[1].revents & (POLLERR | POLLHUP))
        output_lose_reader();
}

enum status link_next(struct link *link, nanos wake, const struct timerd_event **event)
{
    const bool is_late = wake > 0 && moment_on(CLOCK_MONOTONIC) >= link->deadline;
    const struct timerd *before = link->timerd;
    enum status status = link_take(link, event);
    if (status == STATUS_DONE && !*event && link->timerd == before) {
        if (is_late)
            return STATUS_TIMED_OUT;
        doze(link, wake);
        status = link_take(link, event);
    }
    return status == STATUS_DONE && !*event && !link->timerd ? STATUS_NO_DAEMON : status;
}

bool link_await_return(struct link *link)
{
    for (const struct timerd_event *event; link->connection && !link->timerd;)
        link_next(link, NEVER, &event);
    return link->timerd != NULL;
}
