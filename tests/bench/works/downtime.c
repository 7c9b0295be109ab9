/* Each has 32 expressions with random days and times, so that nearly every day, and nearly every
 * minute of a day, is held by a different set of them. Jitter and `missed: all` each have the dates
 * counted again. */
#include "tests/bench/works/downtime.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "proto/emit.h"
#include "proto/protocol.h"
#include "tests/bench/systems/system.h"

/* Ten years have 5.3 million minutes, of which nearly all are dates. */
#define FEWEST_DATES 5000000

static void add_field(struct buffer *out, unsigned *random, int low, int high, int percent)
{
    buffer_printf(out, " %d", low + rand_r(random) % (high - low + 1));
    for (int value = low; value <= high; value++)
        if (rand_r(random) % 100 < percent)
            buffer_printf(out, ",%d", value);
}

static void add_record(struct buffer *out, size_t number, nanos then)
{
    buffer_printf(out,
                  "{\"record\":\"timer\",\"id\":%zu,\"name\":\"" NAME_PREFIX "%0*zu\","
                  "\"clock\":\"realtime\",\"start\":\"cron\",\"first\":0,\"due\":\"%" PRId64 "\","
                  "\"span\":0,\"missed\":\"all\",\"exported\":{\"boot_id\":\"long ago\","
                  "\"boottime\":0,\"monotonic\":0,\"realtime\":\"%" PRId64 "\","
                  "\"boottime_offset\":0,\"monotonic_offset\":0,\"wall_was_set\":1},\"terms\":{"
                  "\"zone\":\"Europe/Berlin\",\"jitter\":%" PRId64 ",\"expression\":\"",
                  number + 1, NAME_DIGITS, number, then, then, MILLISECOND);
    unsigned random = (unsigned)number;
    for (int i = 0; i < LIMIT_EXPRESSIONS; i++) {
        add_field(out, &random, 0, 59, 70);
        add_field(out, &random, 0, 23, 70);
        add_field(out, &random, 1, 31, 50);
        add_field(out, &random, 1, 12, 80);
        add_field(out, &random, 0, 6, 10);
        EMIT(out, "\\n");
    }
    EMIT(out, "\"}}");
}

void downtime_end(struct link *link, size_t count)
{
    EMIT(&link->output,
         "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"namespace.import\",\"params\":{\"records\":[");
    for (size_t number = 0; number < count; number++) {
        buffer_add(&link->output, number ? TEXT(",") : TEXT(""));
        add_record(&link->output, number, time(NULL) * SECOND - 10 * YEAR);
    }
    EMIT(&link->output, "]}}\n");
    link_flush(link);
    bool is_imported = false;
    for (size_t caught_up = 0; caught_up < count || !is_imported;) {
        const struct text line = link_await(link);
        const uint64_t stands_for = NUMBER_AFTER(line, "\"count\":");
        is_imported |= line_find(line, TEXT("\"result\":")).bytes != NULL;
        caught_up += stands_for >= FEWEST_DATES;
    }
    timerd_write(link, "timer.cancel", "\"match\":\"" WAITING_PATTERN "\"");
    link_flush(link);
    while (!line_find(link_await(link), TEXT("\"result\":")).bytes)
        continue;
}
