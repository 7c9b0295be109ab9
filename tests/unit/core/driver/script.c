#include "tests/unit/core/driver/script.h"

#include <unistd.h>

#include "tests/unit/core/driver/requests.h"
#include "tests/unit/core/driver/transcript.h"

static bool was_refused;

/* Time passes with the daemon awake, and punctual. */
static void pass(const struct words *words)
{
    for (nanos left = word_duration(words->at[1]); left > 0;) {
        driver_run();
        const nanos sleep = nanos_min(left, driver_time_to_wake());
        machine_pass(sleep);
        driver_read_clocks();
        left -= sleep;
    }
}

static void stall(const struct words *words)
{
    machine_pass(word_duration(words->at[1]));
}

/* The same, but the daemon notices. */
static void freeze(const struct words *words)
{
    stall(words);
    core_note_stall(driver.core, word_duration(words->at[1]));
}

static void suspend(const struct words *words)
{
    machine_suspend(word_duration(words->at[1]));
}

static void set_wall(const struct words *words)
{
    driver.kernel.of[KERNEL_REALTIME] = word_instant(words->at[1]);
}

static void set_zone(const struct words *words)
{
    unlink(driver.local_zone_file);
    if (symlink(test_format("/usr/share/zoneinfo/%s", words->at[1]), driver.local_zone_file) != 0)
        test_fail("cannot set the zone: %m");
    if (zones_refresh(driver.zones))
        core_redate(driver.core, SWEEP_REDATE);
}

static void save(const struct words *words)
{
    (void)words;
    driver_save();
}

/* The daemon is away for a time. With "crash", it saves nothing first. */
static void go_down(const struct words *words)
{
    if (!words_have(words, "crash"))
        driver_save();
    if (strcmp(words->at[0], "reboot") == 0)
        machine_reboot(word_duration(words->at[1]));
    else
        stall(words);
    if (words_option(words, "wall"))
        driver.kernel.of[KERNEL_REALTIME] = word_instant(words_option(words, "wall"));
    driver_restart();
}

static void close_connection(const struct words *words)
{
    driver_reconnect(words->at[1][0] - '0');
}

static void show_runs(const struct words *words)
{
    (void)words;
    transcript_show_runs(true);
}

static void run(const struct words *words)
{
    (void)words;
    driver_run();
}

static const struct {
    const char *command;
    void (*happen)(const struct words *words);
} happenings[] = {
    {"pass", pass},     {"stall", stall},       {"suspend", suspend},
    {"wall", set_wall}, {"zone", set_zone},     {"save", save},
    {"down", go_down},  {"reboot", go_down},    {"close", close_connection},
    {"run", run},       {"verbose", show_runs}, {"freeze", freeze},
};

static bool obey(const struct words *words, struct fault *fault)
{
    for (size_t i = 0; i < COUNT_OF(happenings); i++) {
        if (strcmp(words->at[0], happenings[i].command) == 0) {
            happenings[i].happen(words);
            driver_read_clocks();
            return true;
        }
    }
    return request_run(words, fault);
}

void script_reset(void)
{
    transcript_show_runs(false);
    driver_start(say_event);
}

const char *script_run(const char *command)
{
    struct words words;
    struct fault fault = {0};
    if (!driver.core)
        script_reset();
    words_split(&words, command);
    transcript_clear();
    driver.space->awaited_ticket = 0;
    was_refused = !obey(&words, &fault);
    driver_take_events();
    if (was_refused)
        say("%s%s%s", fault_kind_name(fault.kind), fault.param[0] ? " " : "", fault.param);
    if (!words_have(&words, "busy"))
        driver_run();
    check_invariants(driver.space);
    return transcript_text();
}

void script_expect(const char *command, const char *expected)
{
    const char *given = script_run(command);
    if (strcmp(given, expected) != 0)
        test_fail("%s\n    gave:     %.900s\n    expected: %s", command, given, expected);
}

void script_do(const char *command)
{
    const char *given = script_run(command);
    if (was_refused)
        test_fail("%s\n    was refused: %s", command, given);
}
