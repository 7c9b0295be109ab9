/* timerd: puts the parts together, and starts and stops them in order. */
#include <stdlib.h>

#include "daemon/rpc/ownership.h"
#include "daemon/server/accounts.h"
#include "daemon/server/alarms.h"
#include "daemon/server/connection.h"
#include "daemon/server/endpoint.h"
#include "daemon/server/instance.h"
#include "daemon/server/listener.h"
#include "daemon/server/log.h"
#include "daemon/server/process.h"
#include "daemon/server/waking.h"
#include "daemon/store/sqlite/sqlite.h"

#define EXIT_USAGE 2

struct daemon {
    struct options options;
    struct endpoint endpoint;
    struct waking waking;
    nanos fake_time; /* the Unix time at which it starts, or 0 */
    struct loop *loop;
    struct instance instance;
    struct accounts accounts;
    struct listener *listener;
};

static void take_client(void *context, int client)
{
    struct daemon *daemon = context;
    waking_find_group(&daemon->waking);
    connection_open(daemon->loop->base, daemon->instance.service, client);
}

static bool look_up_account(void *instance, uint32_t uid)
{
    return accounts_look_up(&CONTAINER_OF(instance, struct daemon, instance)->accounts, uid);
}

static void reload(void *instance)
{
    log_message(LOG_INFO, "SIGHUP: reading time zones again");
    instance_refresh_zones(instance);
}

static bool read_fake_time(struct daemon *daemon, struct fault *fault)
{
    const struct instant *instant = &daemon->options.fake_time;
    daemon->fake_time = instant->time;
    if (!instant->needs_zone)
        return true;
    const struct zone *zone = zones_get(daemon->instance.store_options.zones, TEXT("local"), fault);
    if (zone)
        daemon->fake_time = zone_resolve(zone, instant->time);
    return zone && instant_check(daemon->fake_time, fault);
}

/* Fake time never goes back, so that a restart with the same flags goes on where it stopped. */
static void resume_fake_time(struct daemon *daemon)
{
    if (daemon->instance.core->time.saved_wall <= daemon->fake_time)
        return;
    daemon->fake_time = daemon->instance.core->time.saved_wall;
    log_message(LOG_NOTICE, "the store has been advanced past --fake-time, and goes on from there");
}

static bool load(struct daemon *daemon, struct fault *fault)
{
    const struct options *options = &daemon->options;
    struct instance *instance = &daemon->instance;
    instance->store_options = (struct store_options){
        .backend = &sqlite_backend,
        .folder = options->state_folder,
        .read_pace = alarms_read_pace,
        .is_fake_time = options->has_fake_time,
    };
    if (!instance_prepare(instance, options, options->local_zone_file, fault) ||
        (options->has_fake_time && !read_fake_time(daemon, fault)))
        return false;
    if (options->has_fake_time &&
        !process_fake_boot(&instance->store_options.core, daemon->fake_time))
        return REFUSE_ERRNO(fault, "get random numbers");
    if (!instance_load(instance, fault))
        return false;
    if (options->has_fake_time)
        resume_fake_time(daemon);
    return true;
}

static bool start(struct daemon *daemon, struct fault *fault)
{
    const struct options *options = &daemon->options;
    daemon->loop = loop_new(options->spin);
    if (!daemon->loop)
        return REFUSE_ERRNO(fault, "set up the event loop");
    /* The socket comes before the store, so that clients queue while a large one loads. */
    if (!endpoint_open(&daemon->endpoint, options->socket, options->socket_mode, fault) ||
        !load(daemon, fault))
        return false;

    static const struct space_key shared_space = {SPACE_USER, 0};
    const struct service_options particular = {.only_space =
                                                   options->is_shared ? &shared_space : NULL,
                                               .look_up_account = look_up_account,
                                               .fake_time = daemon->fake_time,
                                               .wake_rights = &daemon->waking.rights};
    if (!instance_serve(&daemon->instance, daemon->loop, particular, fault))
        return false;
    daemon->accounts =
        (struct accounts){.base = daemon->loop->base, .service = daemon->instance.service};
    ownership_check_all(daemon->instance.service);
    daemon->listener =
        listener_new(daemon->loop->base, daemon->endpoint.descriptor, take_client, daemon);
    if (!daemon->listener)
        return REFUSE_ERRNO(fault, "accept connections");
    daemon->loop->waking = &daemon->waking;
    daemon->loop->reload = reload;
    daemon->loop->context = &daemon->instance;
    log_message(LOG_INFO, "version " TIMERD_VERSION " is listening on %s, with %zu timers from %s",
                daemon->endpoint.address.sun_path, daemon->instance.core->unsaved.durable_timers,
                options->state_folder);
    return true;
}

/* False if something could not be saved. */
static bool stop(struct daemon *daemon)
{
    listener_free(daemon->listener);
    accounts_close(&daemon->accounts);
    const bool is_saved = instance_close(&daemon->instance);
    if (!is_saved)
        log_message(LOG_ERR, "stopping with changes that could not be saved");
    /* Only now, so that a client that reconnects finds either no daemon or the next one. */
    endpoint_close(&daemon->endpoint);
    if (daemon->instance.service)
        loop_drain(daemon->loop, daemon->instance.service);
    instance_free(&daemon->instance);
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
        is_sound = loop_serve(daemon.loop, daemon.instance.service, daemon.instance.store);
    else
        log_message(LOG_ERR, "%s", fault.message);
    return stop(&daemon) && is_sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
