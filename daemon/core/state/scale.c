#include "daemon/core/state/scale.h"

static nanos multiply(nanos time, int64_t factor)
{
    nanos product;
    return __builtin_mul_overflow(time, factor, &product) ? NEVER : product;
}

struct fine_nanos scale_advance(struct fine_nanos reading, struct fine_nanos passed, int64_t scale)
{
    /* Split so that each product with the fraction fits in 64 bits. */
    const int64_t units = scale / SCALE_ONE;
    const int64_t fraction = scale % SCALE_ONE;
    const int64_t billionths = reading.billionths + passed.whole % SCALE_ONE * fraction +
                               passed.billionths * units + passed.billionths * fraction / SCALE_ONE;
    const nanos gain =
        nanos_add(multiply(passed.whole, units), passed.whole / SCALE_ONE * fraction);
    const nanos whole = nanos_add(gain, reading.whole + billionths / SCALE_ONE);
    if (whole >= CLOCK_END)
        return (struct fine_nanos){CLOCK_END, 0};
    return (struct fine_nanos){whole, (uint32_t)(billionths % SCALE_ONE)};
}

nanos scale_wait(nanos time, int64_t billionths, int64_t scale)
{
    if (time >= 0 && time < 9 * SECOND)
        return (time * SCALE_ONE + billionths) / scale;
    /* Long division, six digits and then three, since a remainder has up to twelve. */
    const int64_t upper = time % scale * 1000000;
    const int64_t lower = upper % scale * 1000 + billionths;
    return nanos_add(multiply(time / scale, SCALE_ONE), upper / scale * 1000 + lower / scale);
}
