#include "daemon/server/instance.h"

#include <errno.h>
#include <event2/event.h>
#include <unistd.h>

#include "daemon/server/alarms.h"
#include "daemon/server/log.h"
#include "daemon/server/process.h"
#include "daemon/server/zone_watch.h"

static void log_for_store(int priority, const char *message)
{
    log_message(priority, "%s", message);
}

static void check_local_zone(const struct instance *instance)
{
    struct fault fault;
    if (!zones_get(instance->store_options.zones, TEXT("local"), &fault))
        log_message(LOG_WARNING, "timers in the machine's zone may fire at wrong times: %s",
                    fault.message);
}

bool instance_prepare(struct instance *instance, const struct options *options,
                      const char *local_zone_file, struct fault *fault)
{
    struct store_options *store = &instance->store_options;
    instance->options = options;
    instance->local_zone_file = local_zone_file;
    store->log = log_for_store;
    store->core.max_memory = options->max_memory;
    store->core.max_total_memory = options->max_total_memory;
    store->zones = zones_new(options->zone_folder, local_zone_file);
    if (!store->zones)
        return REFUSE_ERRNO(fault, "read time zones");
    check_local_zone(instance);
    return process_describe_machine(&store->core) || REFUSE_ERRNO(fault, "get random numbers");
}

bool instance_load(struct instance *instance, struct fault *fault)
{
    instance->store = store_open(&instance->store_options, &instance->core, fault);
    return instance->store != NULL;
}

static void read_clocks(void *instance, struct readings *kernel)
{
    (void)instance;
    alarms_read_clocks(kernel);
}

static const char *describe_store_failure(void *context)
{
    const struct instance *instance = context;
    return instance->store ? store_failure(instance->store) : NULL;
}

static void on_store(evutil_socket_t descriptor, short what, void *store)
{
    (void)descriptor;
    (void)what;
    store_collect(store);
}

void instance_refresh_zones(struct instance *instance)
{
    if (!instance->service || !instance->store || !zones_refresh(instance->store_options.zones))
        return;
    log_message(LOG_INFO, "time zones have changed; calendar timers follow them");
    check_local_zone(instance);
    core_redate(instance->core, SWEEP_REDATE);
}

static void on_zones_changed(void *instance)
{
    instance_refresh_zones(instance);
}

bool instance_serve(struct instance *instance, struct loop *loop, struct service_options particular,
                    struct fault *fault)
{
    const struct options *options = instance->options;
    particular.core = instance->core;
    particular.zones = instance->store_options.zones;
    particular.max_connections = options->max_connections;
    particular.pid = getpid();
    particular.uid = geteuid();
    particular.log = log_unlimited;
    particular.context = instance;
    particular.store_failure = describe_store_failure;
    if (!particular.read_clocks)
        particular.read_clocks = read_clocks;
    instance->store_news = event_new(loop->base, store_descriptor(instance->store),
                                     EV_READ | EV_PERSIST, on_store, instance->store);
    if (instance->store_news && event_add(instance->store_news, NULL) == 0)
        instance->service = service_new(&particular);
    if (!instance->service)
        return REFUSE_ERRNO(fault, "accept connections");

    instance->zone_watch = zone_watch_new(loop->base, options->zone_folder,
                                          instance->local_zone_file, on_zones_changed, instance);
    if (!instance->zone_watch)
        log_message(LOG_WARNING, "a change of time zone will need SIGHUP: cannot watch: %s",
                    strerror(errno));
    /* A zone may have changed while the store loaded. */
    instance_refresh_zones(instance);
    return true;
}

bool instance_close(struct instance *instance)
{
    if (instance->store_news)
        event_free(instance->store_news);
    instance->store_news = NULL;
    const bool is_saved = !instance->store || store_close(instance->store);
    instance->store = NULL;
    return is_saved;
}

void instance_free(struct instance *instance)
{
    /* Closing inotify takes the kernel about 15 ms, which a fleet's next host need not wait for. */
    zone_watch_free(instance->zone_watch);
    turn_free_service(instance->service);
    core_free(instance->core);
    zones_free(instance->store_options.zones);
}
