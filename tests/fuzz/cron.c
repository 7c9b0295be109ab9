/* A cron expression is refused clearly, or gives a sound calendar that a comment does not change.
 */
#include "proto/buffer.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/schedule.h"

void fuzz_one(struct text input)
{
    struct calendar calendar;
    struct fault fault;
    if (!calendar_parse_cron(input, &calendar, &fault)) {
        require_clear_refusal(&fault);
        return;
    }
    require_sound(&calendar, fuzz_seed(input));
    if (memchr(input.bytes, '\n', input.length))
        return;

    struct buffer commented = {0};
    struct calendar again;
    buffer_add(&commented, input);
    buffer_add(&commented, TEXT("\t# note\r\n"));
    REQUIRE(calendar_parse_cron(buffer_text(&commented), &again, &fault));
    REQUIRE(calendar_equal(&calendar, &again));
    buffer_free(&commented);
}
