/* timerd: puts the parts together, and starts and stops them in order. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/server/alarms.h"
#include "daemon/server/connection.h"
#include "daemon/server/endpoint.h"
#include "daemon/server/listener.h"
#include "daemon/server/log.h"
#include "daemon/server/loop.h"
#include "daemon/server/options.h"
#include "daemon/server/process.h"
#include "daemon/server/waking.h"
#include "daemon/server/zone_watch.h"
#include "daemon/store/sqlite/sqlite.h"

#define EXIT_USAGE 2

struct daemon {
    struct options options;
    struct endpoint endpoint;
    struct waking waking;
    nanos fake_time; /* the Unix time at which it starts, or 0 */
    struct loop *loop;
    struct zones *zones;
    struct zone_watch *zone_watch;
    struct core *core;
    struct store *store;
    struct service *service;
    struct listener *listener;
};

static void read_clocks(void *daemon, struct readings *kernel)
{
    (void)daemon;
    alarms_read_clocks(kernel);
}

static const char *describe_store_failure(void *context)
{
    const struct daemon *daemon = context;
    return daemon->store ? store_failure(daemon->store) : NULL;
}

static void take_client(void *context, int client)
{
    struct daemon *daemon = context;
    waking_find_group(&daemon->waking);
    connection_open(loop_base(daemon->loop), daemon->service, client);
}

static void log_for_store(int priority, const char *message)
{
    log_message(priority, "%s", message);
}

static void check_local_zone(const struct daemon *daemon)
{
    struct fault fault;
    if (!zones_get(daemon->zones, TEXT("local"), &fault))
        log_message(LOG_WARNING, "timers in the machine's zone may fire at wrong times: %s",
                    fault.message);
}

static void on_zones_changed(void *context)
{
    const struct daemon *daemon = context;
    if (!zones_refresh(daemon->zones))
        return;
    log_message(LOG_INFO, "time zones have changed; calendar timers follow them");
    check_local_zone(daemon);
    core_redate(daemon->core, SWEEP_REDATE);
}

static void reload(void *daemon)
{
    log_message(LOG_INFO, "SIGHUP: reading time zones again");
    on_zones_changed(daemon);
}

static bool fail(struct fault *fault, const char *what)
{
    return REFUSE(fault, FAULT_INTERNAL, NULL, "cannot %s: %s", what, strerror(errno));
}

static bool read_fake_time(struct daemon *daemon, struct fault *fault)
{
    const struct instant *instant = &daemon->options.fake_time;
    daemon->fake_time = instant->time;
    if (!instant->needs_zone)
        return true;
    const struct zone *zone = zones_get(daemon->zones, TEXT("local"), fault);
    if (zone)
        daemon->fake_time = zone_resolve(zone, instant->time);
    return zone && instant_check(daemon->fake_time, fault);
}

/* Fake time never goes back, so that a restart with the same flags goes on where it stopped. */
static void resume_fake_time(struct daemon *daemon)
{
    if (daemon->core->time.saved_wall <= daemon->fake_time)
        return;
    daemon->fake_time = daemon->core->time.saved_wall;
    log_message(LOG_NOTICE, "the store has been advanced past --fake-time, and goes on from there");
}

static bool load(struct daemon *daemon, struct fault *fault)
{
    const struct options *options = &daemon->options;
    daemon->zones = zones_new(options->zone_folder, options->local_zone_file);
    if (!daemon->zones)
        return fail(fault, "read time zones");
    check_local_zone(daemon);
    daemon->zone_watch = zone_watch_new(loop_base(daemon->loop), options->zone_folder,
                                        options->local_zone_file, on_zones_changed, daemon);
    if (!daemon->zone_watch)
        log_message(LOG_WARNING, "a change of time zone will need a restart: cannot watch: %s",
                    strerror(errno));

    struct store_options store = {
        .backend = &sqlite_backend,
        .folder = options->state_folder,
        .zones = daemon->zones,
        .core = {.max_memory = options->max_memory, .max_total_memory = options->max_total_memory},
        .read_pace = alarms_read_pace,
        .log = log_for_store,
        .is_fake_time = options->has_fake_time,
    };
    if (options->has_fake_time && !read_fake_time(daemon, fault))
        return false;
    if (!process_describe_machine(&store.core) ||
        (options->has_fake_time && !process_fake_boot(&store.core, daemon->fake_time)))
        return fail(fault, "get random numbers");
    daemon->store = store_open(&store, &daemon->core, fault);
    if (daemon->store && options->has_fake_time)
        resume_fake_time(daemon);
    return daemon->store != NULL;
}

static bool start(struct daemon *daemon, struct fault *fault)
{
    const struct options *options = &daemon->options;
    daemon->loop = loop_new(options->spin);
    if (!daemon->loop)
        return fail(fault, "set up the event loop");
    /* The socket comes before the store, so that clients queue while a large one loads. */
    if (!endpoint_open(&daemon->endpoint, options->socket, options->socket_mode, fault) ||
        !load(daemon, fault))
        return false;

    daemon->service = service_new(&(struct service_options){
        .core = daemon->core,
        .zones = daemon->zones,
        .max_connections = options->max_connections,
        .pid = getpid(),
        .uid = geteuid(),
        .fake_time = daemon->fake_time,
        .wake_rights = &daemon->waking.rights,
        .context = daemon,
        .read_clocks = read_clocks,
        .store_failure = describe_store_failure,
    });
    if (daemon->service)
        daemon->listener =
            listener_new(loop_base(daemon->loop), daemon->endpoint.descriptor, take_client, daemon);
    if (!daemon->listener)
        return fail(fault, "accept connections");
    loop_use_waking(daemon->loop, &daemon->waking);
    loop_on_reload(daemon->loop, reload, daemon);
    log_message(LOG_INFO, "version " TIMERD_VERSION " is listening on %s, with %zu timers from %s",
                daemon->endpoint.address.sun_path, daemon->core->unsaved.durable_timers,
                options->state_folder);
    return true;
}

/* False if something could not be saved. */
static bool stop(struct daemon *daemon)
{
    bool is_saved = true;
    listener_free(daemon->listener);
    zone_watch_free(daemon->zone_watch);
    if (daemon->store) {
        is_saved = store_close(daemon->store);
        daemon->store = NULL;
        if (!is_saved)
            log_message(LOG_ERR, "stopping with changes that could not be saved");
    }
    /* Only now, so that a client that reconnects finds either no daemon or the next one. */
    endpoint_close(&daemon->endpoint);
    if (daemon->service)
        loop_drain(daemon->loop, daemon->service);
    turn_free_service(daemon->service);
    core_free(daemon->core);
    zones_free(daemon->zones);
    loop_free(daemon->loop);
    waking_close(&daemon->waking);
    return is_saved;
}

int main(int count, char **arguments)
{
    struct daemon daemon = {.endpoint.descriptor = -1};
    struct fault fault;
    log_init(LOG_INFO);
    const enum options_outcome outcome = options_read(&daemon.options, count, arguments);
    if (outcome != OPTIONS_READ)
        return outcome == OPTIONS_ANSWERED ? EXIT_SUCCESS : EXIT_USAGE;
    log_init(daemon.options.log_level);
    process_prepare();
    waking_open(&daemon.waking, daemon.options.has_fake_time);

    bool is_sound = start(&daemon, &fault);
    if (is_sound)
        is_sound = loop_serve(daemon.loop, daemon.service, daemon.store);
    else
        log_message(LOG_ERR, "%s", fault.message);
    return stop(&daemon) && is_sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
