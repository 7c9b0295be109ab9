#include "daemon/rpc/events/lateness.h"

#include "daemon/rpc/wire/encode.h"

#define STEPS_PER_DOUBLING (1 << LATENESS_STEP_BITS)

static const nanos bounds[LATENESS_BOUNDS] = {
    50 * MICROSECOND,
    100 * MICROSECOND,
    250 * MICROSECOND,
    500 * MICROSECOND,
    MILLISECOND,
    2500 * MICROSECOND,
    5 * MILLISECOND,
    10 * MILLISECOND,
    25 * MILLISECOND,
    100 * MILLISECOND,
    SECOND,
    10 * SECOND,
    MINUTE,
    HOUR,
};

static size_t step_of(uint64_t late)
{
    if (late < STEPS_PER_DOUBLING)
        return (size_t)late;
    const int shift = 63 - __builtin_clzll(late) - LATENESS_STEP_BITS;
    return (size_t)shift * STEPS_PER_DOUBLING + (size_t)(late >> shift);
}

/* The greatest lateness that falls in a step. */
static nanos top_of(size_t step)
{
    if (step < STEPS_PER_DOUBLING)
        return (nanos)step;
    const size_t shift = step / STEPS_PER_DOUBLING - 1;
    return (nanos)(((uint64_t)(step - shift * STEPS_PER_DOUBLING + 1) << shift) - 1);
}

void lateness_add(struct lateness *lateness, nanos late)
{
    late = nanos_max(late, 0);
    lateness->steps[step_of((uint64_t)late)]++;
    for (size_t i = 0; i < LATENESS_BOUNDS; i++) {
        if (late <= bounds[i]) {
            lateness->within[i]++;
            break;
        }
    }
    lateness->count++;
    lateness->sum = nanos_add(lateness->sum, late);
    lateness->most = nanos_max(lateness->most, late);
}

static nanos percentile(const struct lateness *lateness, uint64_t percent)
{
    uint64_t seen = 0;
    size_t step = 0;
    while ((seen += lateness->steps[step]) * 100 < lateness->count * percent)
        step++;
    return nanos_min(top_of(step), lateness->most);
}

void lateness_encode(struct buffer *out, const struct lateness *lateness)
{
    OPEN(out, "p50", emit_seconds, percentile(lateness, 50));
    FIELD(out, "p99", emit_seconds, percentile(lateness, 99));
    FIELD(out, "max", emit_seconds, lateness->most);
    FIELD(out, "count", emit_unsigned, lateness->count);
    FIELD(out, "sum", emit_seconds, lateness->sum);
    EMIT(out, ",\"buckets\":[");
    uint64_t so_far = 0;
    for (size_t i = 0; i < LATENESS_BOUNDS; i++) {
        so_far += lateness->within[i];
        buffer_add(out, i == 0 ? TEXT("{\"le\":") : TEXT(",{\"le\":"));
        emit_seconds(out, bounds[i]);
        FIELD(out, "count", emit_unsigned, so_far);
        EMIT(out, "}");
    }
    EMIT(out, "]}");
}
