/* Picking the soonest timers while they come and go. */
#include "daemon/rpc/methods/soonest.h"
#include "daemon/core/requests/set.h"
#include "tests/unit/core/driver/script.h"

enum {
    TIMERS = 10007, /* a prime, so that any stride shuffles them */
    PAGE = 1000,
};

static bool wants_all(const void *filter, const void *timer)
{
    (void)filter;
    (void)timer;
    return true;
}

/* Timer n is called tn, and is due after n + 1 seconds. */
static void skim_shuffled_timers(struct soonest *soonest, uint32_t wanted)
{
    script_reset();
    for (int i = 0; i < TIMERS; i++) {
        const int n = (i + 1) * 6151 % TIMERS;
        /* Not as a script, which would check all the timers after each. */
        struct timer_spec spec = timer_spec_defaults;
        spec.name = text_of(test_format("t%d", n));
        spec.start = START_AFTER;
        spec.first = (n + 1) * SECOND;
        spec.lifetime = LIFETIME_MEMORY;
        ck_assert_ptr_nonnull(set_timer(driver.owners[0], &spec, IF_EXISTS_REPLACE,
                                        &(enum outcome){0}, &(struct fault){0}));
        step_clear_events(driver.space);
    }
    ck_assert(soonest_init(soonest, driver.space, wanted));
    ck_assert_msg(soonest_skim(soonest, driver.space, wants_all, NULL), "needs a whole search");
    while (soonest_sort_one(soonest))
        continue;
}

static void expect_shown(struct soonest *soonest, int first, int count)
{
    int next = first;
    for (const struct timer *timer; soonest_next(soonest, driver.space, &timer);)
        if (timer)
            ck_assert(text_equal(timer_name(timer), text_of(test_format("t%d", next++))));
    ck_assert_int_eq(next, first + count);
    soonest_free(soonest);
}

TEST(a_whole_page_is_found_without_looking_at_the_rest)
{
    struct soonest soonest;
    skim_shuffled_timers(&soonest, PAGE);
    expect_shown(&soonest, 0, PAGE);
}

TEST(the_next_timers_stand_in_for_those_that_end_before_they_are_shown)
{
    struct soonest soonest;
    skim_shuffled_timers(&soonest, 1);
    DO("pass 5");
    expect_shown(&soonest, 5, 1);
}
