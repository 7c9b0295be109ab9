/* The three ways to read a duration agree, a result reads back exactly, and a plain number is what
 * strtold makes of it. */
#include "proto/duration.h"

#include "proto/emit.h"
#include "tests/fuzz/number.h"

void fuzz_one(struct text input)
{
    struct fault fault;
    nanos duration;
    nanos signed_duration;
    struct fine_nanos fine;
    const bool signed_parsed = duration_parse_signed(input, &signed_duration, &fault);
    const bool fine_parsed = duration_parse_fine(input, &fine, &fault);
    const bool parsed = duration_parse(input, &duration, &fault);
    REQUIRE(parsed == fine_parsed);
    require_like_strtold(input, parsed ? &duration : NULL, DURATION_MAX);
    if (!parsed) {
        require_clear_refusal(&fault);
        REQUIRE(!signed_parsed || (signed_duration <= 0 && signed_duration >= -DURATION_MAX));
        return;
    }
    REQUIRE(duration >= 0 && duration <= DURATION_MAX);
    REQUIRE(signed_parsed && signed_duration == duration);
    REQUIRE(fine.billionths < SECOND && fine.whole + (fine.billionths >= SECOND / 2) == duration);

    struct buffer written = {0};
    nanos again;
    emit_seconds(&written, duration);
    REQUIRE(duration_parse(buffer_text(&written), &again, &fault) && again == duration);
    buffer_free(&written);
}
