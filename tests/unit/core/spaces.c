/* Several namespaces in one core. */
#include "daemon/core/requests/set.h"
#include "daemon/core/state/owner.h"
#include "tests/unit/core/driver/script.h"

static struct space *other_space(void)
{
    return core_space(driver.core, (struct space_key){SPACE_GROUP, driver.space->key.id});
}

static uint64_t set_in(struct space *space, nanos after)
{
    struct timer_spec spec = timer_spec_defaults;
    spec.name = TEXT("a");
    spec.start = START_AFTER;
    spec.first = after;
    spec.lifetime = LIFETIME_MEMORY;
    enum outcome outcome;
    struct fault fault;
    const struct timer *timer =
        set_timer(owner_new(space, NULL), &spec, IF_EXISTS_ERROR, &outcome, &fault);
    ck_assert_ptr_nonnull(timer);
    step_clear_events(space);
    step_settle(space);
    return timer_id(timer);
}

TEST(names_ids_and_serials_are_each_namespaces_own)
{
    DO("set a every=1");
    ck_assert_uint_eq(set_in(other_space(), HOUR), ID_BLOCK + 1);
    DO("set b after=1");
    EXPECT("get b id", "2");
    DO("pass 5");
    EXPECT("cancel *", "a cancelled; count 1");
    ck_assert(other_space()->serial == 0 && other_space()->timers.count == 1);
}

TEST(ids_rise_across_blocks)
{
    DO("set a after=1");
    set_in(other_space(), HOUR);
    uint64_t last = 1;
    for (uint64_t i = 0; i < ID_BLOCK; i++) {
        const uint64_t id = space_take_id(driver.space);
        if (id <= last || (id > ID_BLOCK && id <= 2 * ID_BLOCK))
            ck_abort_msg("an id is out of order, or from another's block");
        last = id;
    }
    ck_assert_uint_le(last, driver.core->used.id);
}

TEST(each_due_namespace_is_given_once_until_it_is_settled)
{
    DO("set a after=2");
    DO("set m after=2 clock=monotonic");
    set_in(other_space(), SECOND);
    ck_assert_ptr_null(core_take_due_space(driver.core));
    ck_assert_int_eq(driver_time_to_wake(), SECOND);
    DO("stall 2 busy");
    ck_assert_ptr_eq(core_take_due_space(driver.core), other_space());
    ck_assert_ptr_eq(core_take_due_space(driver.core), driver.space);
    ck_assert_ptr_null(core_take_due_space(driver.core));
    step_settle(other_space());
    ck_assert_ptr_eq(core_take_due_space(driver.core), other_space());
}

TEST(only_an_unused_namespace_is_forgotten)
{
    script_reset();
    ck_assert(core_forget_space(driver.core, other_space()));
    ck_assert_uint_eq(driver.core->spaces.count, 1);
    set_in(other_space(), HOUR);
    ck_assert(!core_forget_space(driver.core, other_space()));
    ck_assert(!core_forget_space(driver.core, driver.space));
}

TEST_EACH(a_namespace_that_has_handed_out_a_number_is_kept, 3)
{
    script_reset();
    struct space *space = other_space();
    if (_i == 0)
        space_take_id(space);
    else
        space_count_up(space, _i == 1 ? &space->serial : &space->last_job_number);
    ck_assert(!core_forget_space(driver.core, space));
}
