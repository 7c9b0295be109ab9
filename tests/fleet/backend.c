/* Puts the PostgreSQL back end under the store's shared suite, and tests what is its own. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/store/postgres/postgres.h"
#include "daemon/store/postgres/schema.h"
#include "tests/fleet/hosts.h"
#include "tests/unit/store/describe.h"
#include "tests/unit/store/populate.h"

static struct leader leader;
static struct postgres_options database = {.leader = &leader};

static void claim(void)
{
    const struct registration self = {.key = ""};
    struct seat seat = {.sql = {.interrupt = -1, .patience = PATIENCE}, .self = &self};
    if (!seat_join(&seat, &database.login) || !seat_claim(&seat, &leader))
        test_fail("%s", seat.sql.fault.message);
    sql_close(&seat.sql);
}

/* The claim is not renewed at each opening, since that would go by the real clock. */
void rig_prepare_backend(void)
{
    sql("DROP SCHEMA IF EXISTS timerd_%s CASCADE", fleet_name());
    database.login = (struct login){getenv("TIMERD_DATABASE"), fleet_name()};
    database.interrupt = eventfd(0, EFD_NONBLOCK);
    claim();
}

void rig_choose_backend(struct store_options *options)
{
    options->backend = &postgres_backend;
    options->context = &database;
    options->is_shared = true;
}

void rig_crash(void)
{
    eventfd_t count;
    eventfd_write(database.interrupt, 1);
    rig_try_close();
    eventfd_read(database.interrupt, &count);
}

static const char *shape(void)
{
    return sql(
        "SELECT string_agg(line || E'\\n', '' ORDER BY line) FROM ("
        " SELECT concat_ws(' ', table_name, ordinal_position, column_name, data_type)"
        " FROM information_schema.columns WHERE table_schema = current_schema()"
        " UNION SELECT proname || ' ' || md5(pg_get_function_arguments(oid) || prosrc)"
        " FROM pg_proc WHERE pronamespace = current_schema()::regnamespace) AS all_of(line)");
}

/* Whoever changes a released version's tables must raise the version, and add a step and a dump. */
TEST_EACH(a_dump_of_each_earlier_version_opens_whole, SCHEMA_VERSION - 1)
{
    rig_prepare();
    const char *fresh = shape();
    const char *path = test_format("%s/tests/fleet/schema-%d", source_root, _i + 1);
    sql("DROP SCHEMA timerd_%s CASCADE", fleet_name());
    restore_dump(_i + 1);
    claim();
    machine_pass(POPULATED_AFTER);
    rig_open();
    expect_same_lines(describe(driver.core), read_file(test_format("%s.txt", path), NULL));
    expect_same_lines(shape(), fresh);
    DO("set new after=1");
}

TEST(the_overview_gives_dates)
{
    populate(false);
    rig_close();
    ck_assert_str_eq(
        sql("SELECT string_agg(name || ' ' || coalesce(due::text, '-'), ', '"
            " ORDER BY name) FROM overview JOIN (SELECT id, namespace FROM timers) t"
            " USING (id) WHERE namespace = 'user:1'"
            " AND name IN ('plain', 'dated', 'frozen', 'done')"),
        "dated 2027-01-03 00:00:00+00, done -, frozen -, plain 2027-01-01 01:00:00+00");
}

TEST(damage_is_named_and_left_as_it_is)
{
    rig_start();
    DO("set a after=1h");
    rig_close();
    sql("UPDATE timers SET start = 'soon'");
    ck_assert(!rig_try_open());
    expect_within(rig.fault.message, "in the table timers, the row with id 1");
    expect_within(rig.fault.message, "with psql");
    ck_assert_str_eq(sql("SELECT start FROM timers"), "soon");
}

/* More rows than one statement takes, and more than a page of a table with a key of two columns. */
TEST(a_commit_of_several_statements_is_whole_or_nothing)
{
    rig_start();
    rig_fill("a", 51000, (struct text){0});
    sql("ALTER TABLE timers ADD CONSTRAINT fussy CHECK (name != 'a50999')");
    ck_assert(!rig_try_close());
    ck_assert_str_eq(sql("SELECT count(*) FROM timers"), "0");

    sql("ALTER TABLE timers DROP CONSTRAINT fussy");
    rig_open();
    for (int i = 0; i < 2100; i++)
        script_run(test_format("group.pause g%d", i));
    rig_fill("a", 51000, (struct text){0});
    rig_close();
    rig_open();
    ck_assert_uint_eq(driver.core->unsaved.durable_timers, 51000);
    ck_assert_uint_eq(driver.space->groups.count, 2100);
}
