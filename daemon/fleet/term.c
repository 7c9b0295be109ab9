#include "daemon/fleet/term.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/fleet/gate.h"
#include "daemon/fleet/thread.h"
#include "daemon/rpc/wire/encode.h"
#include "daemon/server/alarms.h"
#include "daemon/server/log.h"
#include "daemon/server/process.h"
#include "daemon/server/zone_watch.h"
#include "daemon/store/postgres/postgres.h"

/* No file can be here, so `local` is UTC on every host. */
#define NO_LOCAL_ZONE "/nonexistent/localtime"

struct term {
    struct term_surroundings around;
    struct leader leader;
    int listener;
    nanos began;
    struct fault trouble; /* its message is empty while there is none */
    uint64_t last_ticket; /* once it winds down */

    /* These are the loader's until `loaded`, an eventfd, is readable. */
    pthread_t loader;
    bool is_loading;
    int loaded;
    struct postgres_options database;
    struct store_options options;
    struct store *store;
    struct core *core;
    struct fault refusal;

    struct event *news; /* from the loader, and then from the store */
    struct zone_watch *zone_watch;
    struct service *service;
    struct gate *gate;
};

static bool fail(struct fault *fault, const char *what)
{
    return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL, "cannot %s: %s", what, strerror(errno));
}

static void read_clocks(void *context, struct readings *kernel)
{
    const struct term *term = context;
    alarms_read_clocks(kernel);
    kernel->of[KERNEL_REALTIME] = kernel->of[KERNEL_BOOTTIME] + term->around.standing->lead;
}

static const char *describe_store_failure(void *context)
{
    const struct term *term = context;
    return term->store ? store_failure(term->store) : NULL;
}

static void describe_fleet(void *context, struct buffer *out)
{
    const struct term *term = context;
    EMIT(out, ",\"fleet\":{\"name\":");
    emit_string(out, text_of(term->database.login.fleet));
    EMIT(out, ",\"active\":{\"host\":");
    emit_string(out, text_of(term->leader.host));
    FIELD(out, "pid", emit_integer, term->leader.pid);
    EMIT(out, "}");
    FIELD(out, "epoch", emit_integer, term->leader.epoch);
    FIELD(out, "hosts", emit_unsigned, term->around.standing->hosts);
    EMIT(out, "}");
}

static void log_for_store(int priority, const char *message)
{
    log_message(priority, "%s", message);
}

void term_refresh_zones(struct term *term)
{
    if (!term->service || !zones_refresh(term->options.zones))
        return;
    log_message(LOG_INFO, "time zones have changed; calendar timers follow them");
    core_redate(term->core, SWEEP_REDATE);
}

static void on_zones_changed(void *term)
{
    term_refresh_zones(term);
}

static void on_store(evutil_socket_t descriptor, short what, void *store)
{
    (void)descriptor;
    (void)what;
    store_collect(store);
}

static bool watch(struct term *term, int descriptor, event_callback_fn callback, void *context)
{
    if (term->news)
        event_free(term->news);
    term->news = descriptor < 0 ? NULL
                                : event_new(loop_base(term->around.loop), descriptor,
                                            EV_READ | EV_PERSIST, callback, context);
    return term->news && event_add(term->news, NULL) == 0;
}

static bool serve(struct term *term)
{
    static const struct space_key only_space = {SPACE_USER, 0};
    const struct options *options = &term->around.settings->server;
    struct event_base *base = loop_base(term->around.loop);
    term->service = service_new(&(struct service_options){
        .core = term->core,
        .zones = term->options.zones,
        .max_connections = options->max_connections,
        .pid = term->leader.pid,
        .uid = geteuid(),
        .only_space = &only_space,
        .holds_events = true,
        .context = term,
        .read_clocks = read_clocks,
        .store_failure = describe_store_failure,
        .describe = describe_fleet,
    });
    if (term->service && watch(term, store_descriptor(term->store), on_store, term->store))
        term->gate =
            gate_new(base, term->around.tls, term->service, term->listener, term->leader.key);
    if (!term->gate)
        return fail(&term->trouble, "accept connections");
    term->zone_watch =
        zone_watch_new(base, options->zone_folder, NO_LOCAL_ZONE, on_zones_changed, term);
    if (!term->zone_watch)
        log_message(LOG_WARNING, "a change of time zone will need SIGHUP: cannot watch: %s",
                    strerror(errno));
    log_message(LOG_NOTICE,
                "this host is active at %s, in epoch %" PRId64
                ", with %zu timers loaded in %" PRId64 " ms",
                term->leader.address, term->leader.epoch, term->core->unsaved.durable_timers,
                (alarms_read_pace() - term->began) / MILLISECOND);
    return true;
}

static void *load(void *argument)
{
    struct term *term = argument;
    term->store = store_open(&term->options, &term->core, &term->refusal);
    eventfd_write(term->loaded, 1);
    return NULL;
}

static void await_loader(struct term *term)
{
    if (term->is_loading)
        pthread_join(term->loader, NULL);
    term->is_loading = false;
    watch(term, -1, NULL, NULL);
}

static void on_loaded(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    struct term *term = context;
    await_loader(term);
    if (term->trouble.message[0])
        return;
    if (term->store)
        serve(term);
    else
        term->trouble = term->refusal;
}

/* Each term counts as a boot of its own, since its host's clocks say nothing of the last one's. */
static bool prepare_store(struct term *term)
{
    const struct settings *settings = term->around.settings;
    const struct options *server = &settings->server;
    term->database = (struct postgres_options){settings->login, &term->leader, thread_new_signal()};
    term->options = (struct store_options){
        .backend = &postgres_backend,
        .context = &term->database,
        .zones = zones_new(server->zone_folder, NO_LOCAL_ZONE),
        .core = {.max_memory = server->max_memory,
                 .max_total_memory = server->max_total_memory,
                 .is_fleet = true},
        .log = log_for_store,
        .is_shared = true,
    };
    struct core_options *core = &term->options.core;
    if (term->database.interrupt < 0 || !term->options.zones || !process_describe_machine(core))
        return false;
    snprintf(core->boot.text, sizeof core->boot.text, "%s", term->leader.token);
    read_clocks(term, &core->kernel);
    return true;
}

struct term *term_begin(const struct term_surroundings *surroundings, int listener,
                        struct fault *fault)
{
    struct term *term = malloc(sizeof *term);
    if (!term) {
        close(listener);
        (void)REFUSE_NO_MEMORY(fault);
        return NULL;
    }
    *term = (struct term){.around = *surroundings,
                          .leader = surroundings->standing->leader,
                          .listener = listener,
                          .began = alarms_read_pace(),
                          .loaded = thread_new_signal()};
    term->is_loading = prepare_store(term) && watch(term, term->loaded, on_loaded, term) &&
                       thread_start(&term->loader, "timerd-load", load, term);
    if (term->is_loading)
        return term;
    fail(fault, "begin to load the fleet's timers");
    term_abandon(term);
    term_free(term);
    return NULL;
}

struct service *term_service(const struct term *term)
{
    return term->service;
}

void term_interrupt(struct term *term, const struct fault *trouble)
{
    term->trouble = *trouble;
    eventfd_write(term->database.interrupt, 1);
}

bool term_is_loading(const struct term *term)
{
    return term->is_loading;
}

const struct fault *term_trouble(struct term *term)
{
    const char *failure = term->service ? store_failure(term->store) : NULL;
    if (failure)
        fault_set(&term->trouble, FAULT_STORE_UNAVAILABLE, NULL, "%s", failure);
    return term->trouble.message[0] ? &term->trouble : NULL;
}

bool term_pass(struct term *term)
{
    struct loop *loop = term->around.loop;
    return term->service ? loop_pass(loop, term->service, term->store) : loop_idle(loop);
}

static void stop_accepting(struct term *term)
{
    gate_free(term->gate);
    term->gate = NULL;
    if (term->listener >= 0)
        close(term->listener);
    term->listener = -1;
}

/* store_close would save the rest too, but with no heartbeats meanwhile. */
void term_wind_down(struct term *term)
{
    stop_accepting(term);
    turn_stop(term->service);
    term->last_ticket = term->core->unsaved.ticket;
    service_want_ticket(term->service, term->last_ticket);
}

bool term_has_wound_down(const struct term *term)
{
    return !service_is_busy(term->service) && term->core->unsaved.saved_ticket >= term->last_ticket;
}

bool term_close(struct term *term)
{
    await_loader(term);
    const bool is_saved = !term->store || store_close(term->store);
    term->store = NULL;
    return is_saved;
}

void term_abandon(struct term *term)
{
    eventfd_write(term->database.interrupt, 1);
    stop_accepting(term);
    if (term->service)
        turn_abandon(term->service);
    term_close(term);
}

void term_free(struct term *term)
{
    zone_watch_free(term->zone_watch);
    turn_free_service(term->service);
    core_free(term->core);
    zones_free(term->options.zones);
    if (term->loaded >= 0)
        close(term->loaded);
    if (term->database.interrupt >= 0)
        close(term->database.interrupt);
    free(term);
}
