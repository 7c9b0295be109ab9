/* An OnCalendar expression is refused clearly, or gives a sound calendar and a one-word zone. */
#include "proto/reader.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/schedule.h"

void fuzz_one(struct text input)
{
    struct calendar calendar;
    struct text zone;
    struct fault fault;
    if (!calendar_parse_systemd(input, &calendar, &zone, &fault)) {
        require_clear_refusal(&fault);
        return;
    }
    REQUIRE(!calendar.either_day && calendar.fraction < SECOND);
    REQUIRE(!zone.bytes || (read_word(&zone).length > 0 && zone.length == 0));
    require_sound(&calendar, fuzz_seed(input));
}
