/* Exported records, on injected time.
 *
 * export-N.json is an export of populate() by the release that had format N. Set
 * TIMERD_TEST_KEEP_STORE to a folder to get one. */
#include <stdlib.h>

#include "daemon/core/state/owner.h"
#include "daemon/core/state/withdrawn.h"
#include "daemon/transfer/export.h"
#include "daemon/transfer/form.h"
#include "daemon/transfer/importer.h"
#include "tests/support/json.h"
#include "tests/unit/store/describe.h"
#include "tests/unit/store/populate.h"

static const char *export_all(void)
{
    struct export export;
    struct buffer out = {0};
    struct buffer cursor = {0};
    ck_assert(export_begin(&export, driver.space, (struct text){0}, (struct text){0}, &rig.fault));
    buffer_add_byte(&out, '[');
    while (export_step(&export, &out))
        continue;
    buffer_add_byte(&out, ']');
    export_end(&export, &cursor);
    ck_assert_str_eq(test_keep((char *)buffer_string(&cursor)), "null");
    return test_keep((char *)buffer_string(&out));
}

static bool try_import_as(struct owner *owner, const char *records)
{
    struct importer *importer = importer_new(owner, driver.zones, text_of(records), false);
    enum importer_status status = IMPORTER_CONTINUES;
    for (; status == IMPORTER_CONTINUES; step_clear_events(owner->space))
        status = importer_step(importer, &rig.fault);
    importer_free(importer);
    step_settle(owner->space);
    return status == IMPORTER_ENDED;
}

static bool try_import(const char *records)
{
    return try_import_as(driver.owners[0], records);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A line for each record, in order, without what an import gives anew. */
static const char *lasting_part(const char *records)
{
    const json_t *all = json_parse(text_of(records));
    const char **lines = test_keep(calloc(json_array_size(all), sizeof *lines));
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *record = json_array_get(all, i);
        json_t *job = json_object_get(record, "job");
        json_object_del(record, "id");
        json_object_del(record, "number");
        json_object_del(job, "firing_serial");
        json_object_del(job, "number");
        json_object_del(job, "queue_paused");
        /* An assigned job waits again, which the tests of the core hold it to. */
        if (strstr(string_at(record, "name"), "assigned"))
            json_object_del(record, "job"), json_object_del(record, "last_run");
        lines[i] = test_format("%s\n", json_show(record));
    }
    qsort((void *)lines, json_array_size(all), sizeof *lines, compare_names);
    const char *joined = "";
    for (size_t i = 0; i < json_array_size(all); i++)
        joined = test_format("%s%s", joined, lines[i]);
    return joined;
}

static void start_empty_when_populated(void)
{
    rig_prepare();
    machine_pass(POPULATED_AFTER);
    rig_open();
}

TEST(every_field_is_carried_over_and_saved)
{
    populate(false);
    const char *records = export_all();
    const char *kept = getenv("TIMERD_TEST_KEEP_STORE");
    if (kept)
        write_file(test_format("%s/export.json", kept), records);
    start_empty_when_populated();
    ck_assert_msg(try_import(records), "%s", rig.fault.message);
    check_invariants(driver.space);
    rig_save();
    rig_crash();
    rig_open();
    expect_same_lines(lasting_part(export_all()), lasting_part(records));
}

/* Format 3 works these out for an older record, and keeps fewer bits of a seed. */
static const char *as_in_format_2(const char *records)
{
    const json_t *all = json_parse(text_of(records));
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *record = json_array_get(all, i);
        json_object_del(json_object_get(record, "progress"), "jitter_seed");
        for (const char *const *name = ARGS("marks", "opened", "start_by", "ok_seconds"); *name;
             name++)
            json_object_del(json_object_get(record, "job"), *name);
    }
    return json_show(all);
}

TEST_EACH(an_export_of_each_release_is_imported, 2)
{
    const int format = 2 + _i;
    start_empty_when_populated();
    const char *records =
        read_file(test_format("%s/tests/unit/store/export-%d.json", source_root, format), NULL);
    ck_assert_msg(try_import(records), "%s", rig.fault.message);
    const char *again = export_all();
    expect_same_lines(lasting_part(format == 2 ? as_in_format_2(again) : again),
                      lasting_part(format == 2 ? as_in_format_2(records) : records));
}

TEST(importing_again_and_again_leaves_a_store_that_opens)
{
    populate(false);
    const char *records = export_all();
    for (int round = 0; round < 3; round++) {
        ck_assert_msg(try_import(records), "%s", rig.fault.message);
        check_invariants(driver.space);
    }
    rig_close();
    rig_open();
}

TEST(a_count_that_an_import_lets_overflow_is_still_stored)
{
    populate(false);
    json_t *records = json_parse(text_of(export_all()));
    for (size_t i = 0; i < json_array_size(records); i++)
        json_object_set_new(json_object_get(json_array_get(records, i), "job"), "failures",
                            json_integer(INT64_MAX));
    ck_assert(try_import(json_show(records)));
    DO("take nobody");
    DO("fail ready");
    rig_close();
    rig_open();
}

static bool is_open(const struct timer *timer)
{
    return timer_job(timer) && job_is_open(timer_job(timer));
}

/* Those that have come, and have neither ended nor been aborted. */
static uint64_t open_occurrences(const struct timer *timer)
{
    uint64_t count =
        is_open(timer) && !timer_job(timer)->is_aborted ? timer_job(timer)->firing.count : 0;
    for (const struct timer *each = withdrawn_first(timer); each; each = withdrawn_next(each))
        if (timer_is_overlap(each) && !timer_job(each)->is_aborted)
            count += timer_job(each)->firing.count;
    const struct backlog *backlog = timer_backlog(timer);
    for (uint32_t i = 0; backlog && i < backlog->count; i++)
        count += backlog_first(backlog)[i].count;
    return count;
}

static const char *books_of(const struct space *space)
{
    const char *books = "";
    for (int i = 0; i < 4; i++) {
        const struct timer *timer = table_find(&space->timers, text_of(test_format("g/%d", i)));
        const struct history *history =
            timer && timer_job(timer) ? &timer_job(timer)->history : NULL;
        if (timer)
            books = test_format("%sg/%d seq %llu, open %llu, runs %u, skips %u\n", books, i,
                                (unsigned long long)timer_details(timer)->seq,
                                (unsigned long long)open_occurrences(timer),
                                history ? history_earlier_count(history) : 0,
                                history && history->archive ? history->archive->skip_count : 0);
    }
    return books;
}

/* The copy goes to a namespace of its own, which is held so that it stays as it was imported. */
TEST(any_state_is_imported_with_all_its_occurrences)
{
    uint64_t random = test_seed(21);
    populate_for_random_moves();
    for (uint32_t round = 0; round < 300; round++) {
        for (int i = 0; i < 30; i++)
            populate_move_at_random(&random);
        const char *records = export_all();
        struct space *copy = core_space(driver.core, (struct space_key){SPACE_GROUP, round});
        core_set_account(copy, TEXT("copy"), true);
        ck_assert_msg(try_import_as(owner_new(copy, NULL), records), "%s", rig.fault.message);
        expect_same_lines(books_of(copy), books_of(driver.space));
        check_invariants(copy);
    }
    rig_close();
    rig_open();
}

TEST(followers_are_put_back_before_their_heads)
{
    rig_start();
    DO("set a every=1h queue=q");
    DO("set b follows=a queue=q");
    DO("set c follows=b queue=q");
    ck_assert(try_import(export_all()));
    uint64_t last_id = 0;
    for (const char *const *name = ARGS("c", "b", "a"); *name; name++) {
        const uint64_t id = timer_id(table_find(&driver.space->timers, text_of(*name)));
        ck_assert_uint_gt(id, last_id);
        last_id = id;
    }
}

static const char *const odd_values[] = {
    "null",
    "0",
    "1",
    "-1",
    "100000",
    "9007199254740991",
    "3155760000000000000",
    "9223372036854775807",
    "-9223372036854775807",
    "\"assigned\"",
    "\"failed\"",
    "\"backoff\"",
    "\"every\"",
    "\"at\"",
    "\"boot\"",
    "\"all\"",
    "\"realtime\"",
    "\"game\"",
    "\"\"",
    "\"exhausted\"",
    "\"begun exhausted done\"",
    "\"begun shifted undated held\"",
    "\"withdrawn\"",
    "\"withdrawn overlap\"",
    "\"awaits_touch confirmed\"",
    "\"1 1 1 - late\"",
    "\"1 1 - - - - -,1 1 - - 9223372036854775807 paused 1\"",
};

static void spoil(json_t *record, uint64_t *random)
{
    const struct form *form = &forms[FORM_TIMER];
    for (const struct form *each = forms; each < forms + FORM_KIND_COUNT; each++)
        if (strcmp(each->word, string_at(record, "record")) == 0)
            form = each;
    const struct form_part *part = &form->parts[test_random(random, form->part_count)];
    const uint64_t columns = (uint64_t)relation_shapes[part->relation].columns;
    const char *member = form_member(part, (int)test_random(random, columns));
    if (part->member && !json_object_get(record, part->member))
        json_object_set_new(record, part->member, json_object());
    if (member)
        json_object_set(part->member ? json_at(record, part->member) : record, member,
                        json_parse(text_of(odd_values[test_random(random, COUNT_OF(odd_values))])));
}

static void ignore_event(const struct event *event)
{
    (void)event;
}

/* A bounded share of the work, since a record may have any number of occurrences overdue. */
static void run_for(nanos time)
{
    machine_pass(time);
    driver_read_clocks();
    for (int steps = 0; steps < 200 && step_once(driver.space); steps++)
        step_clear_events(driver.space);
    step_clear_events(driver.space);
    step_settle(driver.space);
}

/* Any user can import, so no record may stop the daemon, or leave a store that it refuses. */
TEST(whatever_is_taken_can_be_run_and_stored)
{
    uint64_t random = test_seed(14);
    const char *asked = getenv("TIMERD_TEST_ROUNDS");
    int taken = 0;
    populate(false);
    const json_t *records = json_parse(text_of(export_all()));
    driver.on_event = ignore_event;
    for (long round = asked ? strtol(asked, NULL, 10) : 20; round > 0; round--) {
        for (int i = 0; i < 200; i++) {
            json_t *record = json_deep_copy(
                json_array_get(records, (size_t)test_random(&random, json_array_size(records))));
            for (uint64_t spoilt = 1 + test_random(&random, 3); spoilt > 0; spoilt--)
                spoil(record, &random);
            taken += try_import(test_format("[%s]", json_show(record)));
            json_decref(record);
            run_for((nanos)test_random(&random, 20) * SECOND);
            check_invariants(driver.space);
        }
        rig_close();
        rig_open();
        for (const char *const *queue = ARGS("a", "b", "f", "k", "nobody"); *queue; queue++)
            DO(test_format("take %s busy", *queue));
    }
    ck_assert_int_gt(taken, 300);
}
