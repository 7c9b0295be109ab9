#include "tests/unit/store/rig.h"

#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/core/requests/set.h"
#include "daemon/core/state/owner.h"
#include "tests/unit/core/driver/transcript.h"

struct rig rig;

static void keep_log(int priority, const char *message)
{
    const size_t length = strlen(rig.log);
    snprintf(rig.log + length, sizeof rig.log - length, "<%d>%s\n", priority, message);
}

static void finish(void *unused)
{
    (void)unused;
    if (rig.store)
        rig_close();
    zones_free(driver.zones);
    driver.zones = NULL;
}

void rig_prepare(void)
{
    if (!rig.folder)
        test_defer(finish, NULL);
    finish(NULL);
    rig = (struct rig){.folder = test_folder(), .zone_folder = "/usr/share/zoneinfo"};
    driver = (struct driver){
        .kernel = {{HOUR, HOUR, DRIVER_EPOCH}},
        .local_zone_file = rig_path("localtime"),
        .on_event = say_event,
    };
    rig_prepare_backend();
}

bool rig_try_open(void)
{
    zones_free(driver.zones);
    driver.zones = zones_new(rig.zone_folder, driver.local_zone_file);
    struct store_options options = {
        .is_fake_time = rig.is_fake_time,
        .zones = driver.zones,
        .core = {.seed = {{1, (uint64_t)driver.boots}},
                 .max_memory = 1024 * MIB,
                 .max_total_memory = 2048 * MIB,
                 .kernel = driver.kernel},
        .log = keep_log,
    };
    snprintf(options.core.boot.text, sizeof options.core.boot.text, "boot %d", driver.boots);
    rig_choose_backend(&options);
    rig.store = store_open(&options, &driver.core, &rig.fault);
    if (!rig.store)
        return false;
    driver.space = core_space(driver.core, (struct space_key){SPACE_USER, 1});
    for (int connection = 0; connection < DRIVER_CONNECTIONS; connection++) {
        driver.owners[connection] = owner_new(driver.space, NULL);
        driver.owners[connection]->wake_refusal = NULL;
    }
    return true;
}

void rig_open(void)
{
    if (!rig_try_open())
        test_fail("%s", rig.fault.message);
}

void rig_start(void)
{
    rig_prepare();
    rig_open();
}

bool rig_try_close(void)
{
    const bool saved = store_close(rig.store);
    rig.store = NULL;
    core_free(driver.core);
    driver.core = NULL;
    return saved;
}

void rig_close(void)
{
    if (!rig_try_close())
        test_fail("the store could not be saved:\n%s", rig.log);
}

uint64_t rig_submit(void)
{
    const uint64_t ticket = driver.core->unsaved.ticket;
    for (;;) {
        const bool is_waiting = store_pump(rig.store, ticket) > driver.kernel.of[KERNEL_MONOTONIC];
        if (driver.core->unsaved.ticket > ticket)
            break;
        if (is_waiting) /* for a piece to be set aside */
            rig_collect();
    }
    return ticket;
}

void rig_collect(void)
{
    struct pollfd news = {.fd = store_descriptor(rig.store), .events = POLLIN};
    if (poll(&news, 1, PATIENCE / MILLISECOND) != 1)
        test_fail("the writer has no news");
    store_collect(rig.store);
}

void rig_await(uint64_t ticket)
{
    for (const nanos since = monotonic_now(); driver.core->unsaved.saved_ticket < ticket;) {
        if (monotonic_now() - since > PATIENCE)
            test_fail("the commit never succeeds:\n%s", rig.log);
        rig_collect();
    }
}

void rig_save(void)
{
    rig_await(rig_submit());
}

void rig_fill(const char *prefix, size_t count, struct text payload)
{
    struct timer_spec spec = timer_spec_defaults;
    spec.start = START_AFTER;
    spec.first = DAY;
    spec.payload = payload;
    for (size_t i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%zu", prefix, i);
        spec.name = text_of(name);
        enum outcome outcome;
        struct fault fault;
        if (!set_timer(driver.owners[0], &spec, IF_EXISTS_REPLACE, &outcome, &fault))
            test_fail("%s", fault.message);
        step_clear_events(driver.owners[0]->space);
    }
}

const char *rig_path(const char *name)
{
    return test_format("%s/%s", rig.folder, name);
}

size_t rig_size_of(const char *name)
{
    struct stat status;
    return stat(rig_path(name), &status) == 0 ? (size_t)status.st_size : 0;
}
