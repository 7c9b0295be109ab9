#include "tests/unit/rpc/rig.h"

#include <stdio.h>
#include <stdlib.h>

#include "daemon/core/requests/record.h"
#include "daemon/rpc/turn.h"

#define TIME_PER_READING (10 * MICROSECOND)

struct rig rig;

static void read_clocks(void *context, struct readings *kernel)
{
    (void)context;
    const nanos uptime = HOUR + rig.slept + (nanos)++rig.cost * TIME_PER_READING;
    *kernel = (struct readings){{uptime, uptime, 57 * YEAR + uptime}};
}

static void stop(void *zones)
{
    turn_stop(rig.service);
    rig_settle();
    turn_free_service(rig.service);
    core_free(rig.core);
    zones_free(zones);
}

void rig_start(uint64_t max_memory, uint64_t max_total_memory)
{
    struct core_options options = {.max_memory = max_memory, .max_total_memory = max_total_memory};
    read_clocks(NULL, &options.kernel);
    if (rig.fake_time)
        options.kernel = fake_time_at_boot(rig.fake_time);
    rig.core = core_new(&options);
    struct zones *zones = zones_new("/nonexistent", "/nonexistent");
    rig.service = service_new(&(struct service_options){
        .core = rig.core,
        .zones = zones,
        .max_connections = 10000,
        .uid = RIG_DAEMON_UID,
        .fake_time = rig.fake_time,
        .read_clocks = read_clocks,
    });
    test_defer(stop, zones);
}

static void drop_input(struct end *end)
{
    if (!end->borrows_input)
        buffer_free(&end->input);
    end->input = (struct buffer){0};
    end->input_taken = 0;
}

static ssize_t read_input(void *context, char *bytes, size_t size)
{
    struct end *end = context;
    const size_t left = end->input.length - end->input_taken;
    const size_t count = left < size ? left : size;
    if (count == 0) {
        drop_input(end);
        return TRANSPORT_WOULD_BLOCK;
    }
    memcpy(bytes, end->input.bytes + end->input_taken, count);
    end->input_taken += count;
    return (ssize_t)count;
}

static ssize_t write_output(void *context, const struct iovec *vectors, int count)
{
    struct end *end = context;
    (void)count;
    if (end->is_stuck)
        return TRANSPORT_WOULD_BLOCK;
    memcpy(lines_room(&end->output, vectors->iov_len), vectors->iov_base, vectors->iov_len);
    lines_add(&end->output, vectors->iov_len);
    return (ssize_t)vectors->iov_len;
}

static void close_end(void *context)
{
    struct end *end = context;
    drop_input(end);
    lines_free(&end->output);
    free(end);
}

struct end *rig_connect(uint32_t uid)
{
    static const struct transport transport = {read_input, write_output, close_end};
    struct end *end = calloc(1, sizeof *end);
    if (!end)
        test_fail("out of memory");
    end->output.limit = SIZE_MAX;
    end->session =
        session_open(rig.service, &(struct peer){.uid = uid}, &transport, end, &(struct fault){0});
    return end;
}

bool rig_pass(void)
{
    struct unsaved *unsaved = &rig.core->unsaved;
    turn_pass(rig.service);
    for (struct record record; record_take(unsaved, &record);)
        continue;
    unsaved->saved_ticket = unsaved_seal(unsaved);
    turn_store_changed(rig.service);
    bool is_due = false;
    for (enum kernel_clock clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        is_due |= service_deadline(rig.service, clock) <= rig.service->kernel.of[clock];
    return service_is_busy(rig.service) || (is_due && !rig.service->is_stopping);
}

void rig_settle(void)
{
    while (rig_pass())
        continue;
}

void rig_send(struct end *end, struct text bytes)
{
    buffer_add(&end->input, bytes);
    session_readable(end->session, false);
}

void rig_lend(struct end *end, struct text bytes)
{
    end->input = (struct buffer){.bytes = (char *)bytes.bytes, .length = bytes.length};
    end->borrows_input = true;
    session_readable(end->session, false);
}

void rig_say(struct end *end, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = json_vformat(format, arguments);
    va_end(arguments);
    rig_send(end, text_of(line));
    rig_send(end, TEXT("\n"));
    free(line);
}

bool rig_hear(struct end *end)
{
    return lines_next(&end->output, &end->line) == LINE_READY;
}

bool rig_line_has(const struct end *end, const char *text)
{
    return memmem(end->line.bytes, end->line.length, text, strlen(text)) != NULL;
}

json_t *rig_next(struct end *end)
{
    rig_settle();
    if (!rig_hear(end))
        test_fail("the service sent nothing");
    return json_parse(end->line);
}

void rig_fire(struct end *end, const char *format, int count)
{
    for (int i = 0; i < count; i++) {
        char name[LIMIT_NAME_BYTES + 1];
        snprintf(name, sizeof name, format, i);
        rig_tell(end, "timer.set", "{'name':'%s','after':0,'lifetime':'memory'}", name);
    }
    rig_settle();
}

char *rig_filler(char byte, size_t count)
{
    return memset(test_keep(calloc(1, count + 1)), byte, count);
}
