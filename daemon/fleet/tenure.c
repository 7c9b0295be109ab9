#include "daemon/fleet/tenure.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/fleet/inbox.h"
#include "daemon/rpc/wire/encode.h"
#include "daemon/server/alarms.h"
#include "daemon/server/instance.h"
#include "daemon/server/log.h"
#include "daemon/store/postgres/postgres.h"
#include "daemon/store/thread.h"

/* No file can be here, so `local` is UTC on every host. */
#define NO_LOCAL_ZONE "/nonexistent/localtime"
/* A commit that goes through at a second try is no reason to close connections. */
#define STALL_AFTER (2 * SECOND)
/* A commit may be too large ever to fit, and a new tenure is rid of it. */
#define LONGEST_STALL MINUTE

struct tenure {
    struct tenure_surroundings around;
    struct leader leader;
    struct condition condition;
    nanos refused_since; /* the first failure of the commit that is being retried, or 0 */
    nanos began;
    struct fault trouble; /* its message is empty while there is none */
    uint64_t last_ticket; /* once it winds down */

    /* These are the loader's until `loaded`, an eventfd, is readable. */
    pthread_t loader;
    bool is_loading;
    int loaded;
    struct postgres_options database;
    struct instance instance;
    struct fault refusal;

    struct event *on_loaded;
    struct inbox *inbox; /* for as long as there is a service */
};

static void read_clocks(void *instance, struct readings *kernel)
{
    const struct tenure *tenure = CONTAINER_OF(instance, struct tenure, instance);
    alarms_read_clocks(kernel);
    kernel->of[KERNEL_REALTIME] = kernel->of[KERNEL_BOOTTIME] + tenure->around.outlook->lead;
}

static void describe_member(const struct fleet_member *member, struct buffer *out)
{
    EMIT(out, "{\"host\":");
    emit_string(out, text_of(member->host));
    FIELD(out, "pid", emit_integer, member->pid);
    FIELD(out, "version", emit_string, text_of(member->version));
    FIELD(out, "address", emit_string, text_of(member->address));
    FIELD(out, "active", emit_boolean, member->is_active);
    FIELD(out, "ready", emit_boolean, !member->problem[0]);
    if (member->problem[0])
        FIELD(out, "problem", emit_string, text_of(member->problem));
    EMIT(out, "}");
}

static void describe_fleet(void *instance, struct buffer *out)
{
    const struct tenure *tenure = CONTAINER_OF(instance, struct tenure, instance);
    EMIT(out, ",\"fleet\":{\"name\":");
    emit_string(out, text_of(tenure->database.login.fleet));
    EMIT(out, ",\"active\":{\"host\":");
    emit_string(out, text_of(tenure->leader.host));
    FIELD(out, "pid", emit_integer, getpid());
    EMIT(out, "}");
    FIELD(out, "epoch", emit_integer, tenure->leader.epoch);
    EMIT(out, ",\"members\":[");
    const struct roster *roster = &tenure->around.outlook->roster;
    size_t connected = 0;
    for (const struct fleet_member *member = NULL; (member = roster_next(roster, member));) {
        describe_member(member, out);
        if (roster_next(roster, member))
            EMIT(out, ",");
        connected += member->is_connected;
    }
    EMIT(out, "]");
    FIELD(out, "refused", emit_integer, tenure->around.outlook->requests.refused);
    FIELD(out, "hosts", emit_unsigned, connected);
    EMIT(out, "}");
}

void tenure_refresh_zones(struct tenure *tenure)
{
    instance_refresh_zones(&tenure->instance);
}

static void serve(struct tenure *tenure)
{
    static const struct space_key only_space = {SPACE_USER, 0};
    const struct service_options particular = {.only_space = &only_space,
                                               .holds_events = true,
                                               .read_clocks = read_clocks,
                                               .describe = describe_fleet};
    if (!instance_serve(&tenure->instance, tenure->around.loop, particular, &tenure->trouble))
        return;
    tenure->inbox = inbox_new(tenure->around.loop->base, tenure->around.election,
                              tenure->instance.service, tenure->database.receipts);
    if (!tenure->inbox) {
        (void)REFUSE_NO_MEMORY(&tenure->trouble);
        return;
    }
    tenure->condition.is_serving = true;
    log_message(
        LOG_NOTICE,
        "this host is active at %s, in epoch %" PRId64 ", with %zu timers loaded in %" PRId64 " ms",
        tenure->leader.address, tenure->leader.epoch, tenure->instance.core->unsaved.durable_timers,
        (alarms_read_pace() - tenure->began) / MILLISECOND);
}

static void *load(void *argument)
{
    struct tenure *tenure = argument;
    instance_load(&tenure->instance, &tenure->refusal);
    eventfd_write(tenure->loaded, 1);
    return NULL;
}

static void await_loader(struct tenure *tenure)
{
    if (tenure->is_loading)
        pthread_join(tenure->loader, NULL);
    tenure->is_loading = false;
}

static void on_loaded(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    struct tenure *tenure = context;
    await_loader(tenure);
    if (tenure->trouble.message[0])
        return;
    if (tenure->instance.store)
        serve(tenure);
    else
        tenure->trouble = tenure->refusal;
}

/* Each tenure counts as a boot of its own, since its host's clocks say nothing of the last one's.
 */
static bool prepare_store(struct tenure *tenure, struct fault *fault)
{
    const struct settings *settings = tenure->around.settings;
    struct store_options *store = &tenure->instance.store_options;
    *store = (struct store_options){.backend = &postgres_backend,
                                    .context = &tenure->database,
                                    .core.is_fleet = true,
                                    .is_shared = true};
    if (!instance_prepare(&tenure->instance, &settings->server, NO_LOCAL_ZONE, fault))
        return false;
    snprintf(store->core.boot.text, sizeof store->core.boot.text, "%s", tenure->leader.token);
    store->core.machine = text_of(settings->login.fleet);
    read_clocks(&tenure->instance, &store->core.kernel);
    return true;
}

static bool start_loader(struct tenure *tenure, struct fault *fault)
{
    tenure->on_loaded =
        event_new(tenure->around.loop->base, tenure->loaded, EV_READ, on_loaded, tenure);
    tenure->is_loading = tenure->loaded >= 0 && tenure->database.interrupt >= 0 &&
                         tenure->on_loaded && event_add(tenure->on_loaded, NULL) == 0 &&
                         thread_start(&tenure->loader, "timerd-load", load, tenure);
    return tenure->is_loading || REFUSE_ERRNO(fault, "begin to load the fleet's timers");
}

struct tenure *tenure_begin(const struct tenure_surroundings *surroundings, struct fault *fault)
{
    struct tenure *tenure = malloc(sizeof *tenure);
    if (!tenure) {
        (void)REFUSE_NO_MEMORY(fault);
        return NULL;
    }
    *tenure = (struct tenure){.around = *surroundings,
                              .leader = surroundings->outlook->leader,
                              .began = alarms_read_pace(),
                              .loaded = thread_new_signal(),
                              .database = {surroundings->settings->login, &tenure->leader,
                                           .interrupt = thread_new_signal()}};
    if (prepare_store(tenure, fault) && start_loader(tenure, fault))
        return tenure;
    tenure_abandon(tenure);
    tenure_free(tenure);
    return NULL;
}

struct service *tenure_service(const struct tenure *tenure)
{
    return tenure->instance.service;
}

const struct condition *tenure_condition(struct tenure *tenure)
{
    if (tenure->condition.is_serving)
        tenure->condition.memory = tenure->instance.core->memory.used;
    return &tenure->condition;
}

void tenure_look_for_requests(struct tenure *tenure)
{
    if (tenure->inbox)
        inbox_look(tenure->inbox);
}

void tenure_interrupt(struct tenure *tenure, const struct fault *trouble)
{
    tenure->trouble = *trouble;
    eventfd_write(tenure->database.interrupt, 1);
}

bool tenure_is_loading(const struct tenure *tenure)
{
    return tenure->is_loading;
}

/* Requests that wait for the commit are in doubt, so their connections close. */
static void stall(struct tenure *tenure, const char *failure)
{
    log_message(LOG_ERR, "this host %s; it serves nobody until that works", failure);
    SQL_COPY(tenure->condition.trouble, failure);
    turn_abandon(tenure->instance.service);
    turn_free_service(tenure->instance.service);
    tenure->instance.service = NULL;
    inbox_free(tenure->inbox);
    tenure->inbox = NULL;
}

const struct fault *tenure_trouble(struct tenure *tenure)
{
    const char *failure =
        tenure->condition.is_serving ? store_failure(tenure->instance.store) : NULL;
    const bool is_retrying = failure && *tenure->database.is_retrying;
    if (!is_retrying || !tenure->refused_since)
        tenure->refused_since = is_retrying ? alarms_read_pace() : 0;
    const nanos refused_for = is_retrying ? alarms_read_pace() - tenure->refused_since : 0;
    if (failure && (!is_retrying || refused_for > LONGEST_STALL))
        fault_set(&tenure->trouble, FAULT_STORE_UNAVAILABLE, NULL, "%s", failure);
    else if (!failure && tenure->condition.trouble[0])
        fault_set(&tenure->trouble, FAULT_STORE_UNAVAILABLE, NULL,
                  "saving works again, so the timers are loaded anew");
    else if (refused_for > STALL_AFTER && tenure->instance.service)
        stall(tenure, failure);
    return tenure->trouble.message[0] ? &tenure->trouble : NULL;
}

bool tenure_pass(struct tenure *tenure)
{
    struct loop *loop = tenure->around.loop;
    if (tenure->inbox)
        inbox_pass(tenure->inbox);
    return tenure->instance.service
               ? loop_pass(loop, tenure->instance.service, tenure->instance.store)
               : loop_idle(loop);
}

/* store_close would save the rest too, but with no heartbeats meanwhile. */
void tenure_wind_down(struct tenure *tenure)
{
    turn_stop(tenure->instance.service);
    tenure->last_ticket = tenure->instance.core->unsaved.ticket;
    service_want_ticket(tenure->instance.service, tenure->last_ticket);
}

bool tenure_has_wound_down(const struct tenure *tenure)
{
    return !service_is_busy(tenure->instance.service) &&
           tenure->instance.core->unsaved.saved_ticket >= tenure->last_ticket;
}

bool tenure_close(struct tenure *tenure)
{
    await_loader(tenure);
    return instance_close(&tenure->instance);
}

void tenure_abandon(struct tenure *tenure)
{
    eventfd_write(tenure->database.interrupt, 1);
    if (tenure->instance.service)
        turn_abandon(tenure->instance.service);
    tenure_close(tenure);
}

void tenure_free(struct tenure *tenure)
{
    instance_free(&tenure->instance);
    inbox_free(tenure->inbox);
    if (tenure->on_loaded)
        event_free(tenure->on_loaded);
    if (tenure->loaded >= 0)
        close(tenure->loaded);
    if (tenure->database.interrupt >= 0)
        close(tenure->database.interrupt);
    free(tenure);
}
