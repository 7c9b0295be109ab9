/* An import goes through its records four times, one record in each step. It reads them into a
 * list, which it sorts so that clocks, groups and queues come first and each timer before its runs.
 * It checks each against the namespace. It checks that a clock which it replaces has no timers but
 * those which it also replaces. Only then does it put them back. The list holds just each record's
 * text, which is parsed again in each pass, so the memory does not depend on what the records hold.
 *
 * At the memory limit it stops to add up the namespace's books (see import.h), and goes on if they
 * account for the excess. */
#include "daemon/transfer/importer.h"

#include <stdlib.h>

#include "daemon/core/requests/import.h"
#include "daemon/core/requests/sweep.h"
#include "daemon/transfer/read.h"
#include "proto/name.h"
#include "proto/scan.h"

#define COUNTED_IN_A_STEP 64

enum pass {
    PASS_READ,
    PASS_CHECK,
    PASS_CHECK_CLOCKS,
    PASS_APPLY,
};

struct entry {
    struct text json;
    size_t index; /* in the request */
    enum form_kind kind;
    uint64_t stage;       /* a lower one is put back first */
    uint64_t id;          /* the old one, of a timer or a run's timer */
    uint64_t number;      /* of a run */
    uint64_t serial;      /* of a timer's job, and 0 only if it has none */
    uint64_t replaced_id; /* of a timer's namesake, if that is on a clock in the request */
};

/* A clock in the request. */
struct brought_clock {
    struct clock_spec spec; /* without its name */
    uint8_t name_length;
    char name[LIMIT_NAME_BYTES];
    uint32_t replaced_timers; /* of those that its namesake has */
};

struct importer {
    struct owner *owner;
    bool is_dry_run;
    enum pass pass;
    struct scanner unread;
    struct buffer list; /* of entries */
    size_t at;
    struct buffer clocks; /* of struct brought_clock */
    /* Of the timer that was checked last. */
    uint64_t last_id;
    bool last_keeps_runs;
    struct sweep sweep;
    enum {
        BOOKS_UNKNOWN,
        BOOKS_COUNTING,
        BOOKS_KNOWN
    } books_are;
    uint64_t books;
    struct table_cursor counted;
    struct reader reader;
};

static struct entry *entries_of(const struct importer *importer)
{
    return (struct entry *)importer->list.bytes;
}

size_t importer_count(const struct importer *importer)
{
    return importer->list.length / sizeof(struct entry);
}

struct importer *importer_new(struct owner *owner, struct zones *zones, struct text records,
                              bool is_dry_run)
{
    struct importer *importer = calloc(1, sizeof *importer);
    if (!importer)
        return NULL;
    importer->owner = owner;
    importer->is_dry_run = is_dry_run;
    importer->reader.assembly.zones = zones;
    importer->unread = scanner_of(records);
    scan_open(&importer->unread, '[');
    return importer;
}

void importer_free(struct importer *importer)
{
    buffer_free(&importer->clocks);
    buffer_free(&importer->list);
    buffer_free(&importer->reader.unescaped);
    assemble_free(&importer->reader.assembly);
    free(importer);
}

/* NULL if it is refused. */
static struct record *read_entry(struct importer *importer, const struct entry *entry,
                                 struct fault *fault)
{
    struct reader *reader = &importer->reader;
    const bool is_sound = read_record(reader, entry->json, importer->owner->space->core, fault);
    return is_sound ? &reader->assembly.record : NULL;
}

static bool list_entry(struct importer *importer, struct entry *entry, struct fault *fault)
{
    const struct record *record = read_entry(importer, entry, fault);
    if (!record)
        return false;
    entry->kind = importer->reader.kind;
    /* A follower must be there before its head can succeed. */
    entry->stage =
        entry->kind < FORM_TIMER ? 0 : (uint64_t)(1 + DEEPEST_CHAIN - importer->reader.depth);
    if (entry->kind == FORM_TIMER) {
        entry->id = record->timer.id;
        entry->serial =
            record->timer.job.state == JOB_NONE ? 0 : record->timer.job.firing.serial + 1;
    } else if (entry->kind == FORM_RUN) {
        entry->id = record->run.timer_id;
        entry->number = record->run.number;
    }
    buffer_add(&importer->list, (struct text){(const char *)entry, sizeof *entry});
    return !importer->list.failed || REFUSE_NO_MEMORY(fault);
}

static int compare(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

/* Ids decide among equal deadlines, so the new ones are given in the order of the old. */
static int compare_for_putting(const void *a, const void *b)
{
    const struct entry *one = a;
    const struct entry *other = b;
    return one->stage != other->stage     ? compare(one->stage, other->stage)
           : one->id != other->id         ? compare(one->id, other->id)
           : one->kind != other->kind     ? compare(one->kind, other->kind)
           : one->number != other->number ? compare(one->number, other->number)
                                          : compare(one->index, other->index);
}

static int compare_serials(const void *a, const void *b)
{
    return compare(((const struct entry *)a)->serial, ((const struct entry *)b)->serial);
}

static void sort(struct importer *importer, int (*order)(const void *, const void *))
{
    if (importer_count(importer) > 0)
        qsort(entries_of(importer), importer_count(importer), sizeof(struct entry), order);
}

/* Serials decide the order of a queue, so they too keep theirs. */
static void renew_serials(struct importer *importer)
{
    sort(importer, compare_serials);
    for (size_t i = 0; i < importer_count(importer); i++)
        if (entries_of(importer)[i].serial > 0)
            entries_of(importer)[i].serial = import_take_serial(importer->owner->space);
}

static struct text name_of(const struct brought_clock *clock)
{
    return (struct text){clock->name, clock->name_length};
}

/* The last of that name, which is the one that stays, or NULL. */
static struct brought_clock *find_brought(const struct importer *importer, struct text name)
{
    struct brought_clock *clocks = (struct brought_clock *)importer->clocks.bytes;
    for (size_t i = importer->clocks.length / sizeof *clocks; i-- > 0;)
        if (text_equal(name_of(&clocks[i]), name))
            return &clocks[i];
    return NULL;
}

static bool bring_clock(struct importer *importer, const struct clock_spec *spec,
                        struct fault *fault)
{
    struct brought_clock clock = {.spec = *spec, .name_length = (uint8_t)spec->name.length};
    memcpy(clock.name, spec->name.bytes, spec->name.length);
    buffer_add(&importer->clocks, (struct text){(const char *)&clock, sizeof clock});
    return !importer->clocks.failed || REFUSE_NO_MEMORY(fault);
}

static void note_replacement(struct importer *importer, struct entry *entry, struct text name)
{
    const struct timer *old = table_find(&importer->owner->space->timers, name);
    struct brought_clock *clock = old ? find_brought(importer, clock_name(old->clock)) : NULL;
    if (!clock)
        return;
    for (const struct entry *earlier = entries_of(importer); earlier < entry; earlier++)
        if (earlier->replaced_id == timer_id(old))
            return;
    entry->replaced_id = timer_id(old);
    clock->replaced_timers++;
}

static bool check_timer(struct importer *importer, struct entry *entry, const struct record *record,
                        struct fault *fault)
{
    struct brought_clock *clock = find_brought(importer, record->timer.spec.clock);
    if (clock)
        clock->spec.name = name_of(clock);
    note_replacement(importer, entry, record->timer.spec.name);
    importer->last_id = entry->id;
    importer->last_keeps_runs = record->timer.job.last_run.outcome != RUN_NONE;
    return import_check(importer->owner, record, clock ? &clock->spec : NULL, fault);
}

/* Its timer may be in an earlier request, and may even have finished since. */
static bool check_run(const struct importer *importer, const struct record *record,
                      struct fault *fault)
{
    const struct run_record *run = &record->run;
    return name_check(run->name, fault) &&
           (run->timer_id != importer->last_id || importer->last_keeps_runs ||
            run->number == RUN_BEING_ABORTED || REFUSE_VALUE(fault, "its timer keeps no runs"));
}

static bool check_entry(struct importer *importer, struct entry *entry, struct fault *fault)
{
    const struct record *record = read_entry(importer, entry, fault);
    if (!record)
        return false;
    if (entry->kind == FORM_TIMER)
        return check_timer(importer, entry, record, fault);
    if (entry->kind == FORM_RUN)
        return check_run(importer, record, fault);
    if (entry->kind == FORM_QUEUE)
        return import_check(importer->owner, record, NULL, fault);
    if (entry->kind == FORM_CLOCK)
        return import_check(importer->owner, record, NULL, fault) &&
               bring_clock(importer, &record->clock.spec, fault);
    return name_check(record->group, fault) &&
           (!name_group(record->group).bytes ||
            REFUSE_VALUE(fault, "the name of a group cannot have a '/'"));
}

/* Gives the namespace's own clock of that name, if it has one, in `old`. */
static bool check_clock_is_free(const struct importer *importer, struct text name,
                                struct clock **old, struct fault *fault)
{
    struct fault absence;
    *old = clock_find(importer->owner->space, name, NULL, &absence);
    if (*old && !clock_check_own(*old, fault))
        return false;
    return !*old || clock_timer_count(*old) <= find_brought(importer, name)->replaced_timers ||
           REFUSE(fault, FAULT_EXISTS, NULL,
                  "clock \"%.*s\" exists, and other timers use it; delete it first",
                  TEXT_ARGS(name));
}

static bool check_if_clock(struct importer *importer, const struct entry *entry,
                           struct fault *fault)
{
    if (entry->kind != FORM_CLOCK)
        return true;
    struct clock *old;
    const struct record *record = read_entry(importer, entry, fault);
    return record && check_clock_is_free(importer, record->clock.spec.name, &old, fault);
}

static void count_books(struct importer *importer)
{
    const struct timer *timer = table_next(&importer->owner->space->timers, &importer->counted);
    if (timer)
        importer->books += import_books_of(timer);
    else
        importer->books_are = BOOKS_KNOWN;
}

static uint64_t books_named(const struct importer *importer, const struct record *record)
{
    if (importer->books_are != BOOKS_KNOWN || record->kind != RECORD_TIMER)
        return 0;
    const struct timer *timer =
        table_find(&importer->owner->space->timers, record->timer.spec.name);
    return timer ? import_books_of(timer) : 0;
}

static bool put_record(struct importer *importer, const struct record *record, struct fault *fault)
{
    const uint64_t before = books_named(importer, record);
    const bool is_put = import_record(importer->owner, record, importer->books, fault);
    const uint64_t sum = importer->books + books_named(importer, record);
    importer->books = sum > before ? sum - before : 0;
    return is_put;
}

/* Moves on to the next entry, unless a clock must be deleted or the books counted first. */
static bool apply_entry(struct importer *importer, const struct entry *entry, struct fault *fault)
{
    struct record *record = read_entry(importer, entry, fault);
    if (!record)
        return false;
    struct clock *old = NULL;
    if (entry->kind == FORM_CLOCK &&
        !check_clock_is_free(importer, record->clock.spec.name, &old, fault))
        return false;
    /* With its timers, which would otherwise fire by the new reading until they are replaced. */
    if (old)
        return sweep_begin_clock_delete(&importer->sweep, old, fault);
    if (entry->kind == FORM_TIMER)
        record->timer.job.firing.serial = entry->serial;
    const bool is_put =
        entry->kind == FORM_GROUP
            ? sweep_begin_group_pause(&importer->sweep, importer->owner, record->group,
                                      importer->reader.lifetime, fault)
            : put_record(importer, record, fault);
    importer->at += is_put;
    if (!is_put && fault->kind == FAULT_LIMIT && importer->books_are == BOOKS_UNKNOWN)
        importer->books_are = BOOKS_COUNTING;
    return is_put || importer->books_are == BOOKS_COUNTING;
}

static enum importer_status refuse(const struct importer *importer, size_t index,
                                   struct fault *fault)
{
    const struct fault cause = *fault;
    const bool is_partial = importer->pass == PASS_APPLY && importer->at > 0;
    fault_set(fault, cause.kind, "records", "records[%zu]: %s%s", index, cause.message,
              is_partial ? ". Some of the others were imported; importing again is safe" : "");
    fault->has_index = true;
    fault->index = index;
    return IMPORTER_REFUSED;
}

static enum importer_status end_pass(struct importer *importer)
{
    if (importer->pass == (importer->is_dry_run ? PASS_CHECK_CLOCKS : PASS_APPLY))
        return IMPORTER_ENDED;
    importer->pass++;
    importer->at = 0;
    if (importer->pass == PASS_APPLY)
        renew_serials(importer);
    if (importer->pass != PASS_CHECK_CLOCKS)
        sort(importer, compare_for_putting);
    return IMPORTER_CONTINUES;
}

static enum importer_status step_reading(struct importer *importer, struct fault *fault)
{
    if (!scan_element(&importer->unread))
        return end_pass(importer);
    struct entry entry = {.json = scan_value(&importer->unread), .index = importer_count(importer)};
    return list_entry(importer, &entry, fault) ? IMPORTER_CONTINUES
                                               : refuse(importer, entry.index, fault);
}

enum importer_status importer_step(struct importer *importer, struct fault *fault)
{
    if (importer->pass == PASS_READ)
        return step_reading(importer, fault);
    for (int i = 0; i < COUNTED_IN_A_STEP && importer->books_are == BOOKS_COUNTING; i++)
        count_books(importer);
    if (importer->books_are == BOOKS_COUNTING || sweep_step(&importer->sweep))
        return IMPORTER_CONTINUES;
    if (importer->at == importer_count(importer))
        return end_pass(importer);
    struct entry *entry = &entries_of(importer)[importer->at];
    const bool is_sound = importer->pass == PASS_APPLY   ? apply_entry(importer, entry, fault)
                          : importer->pass == PASS_CHECK ? check_entry(importer, entry, fault)
                                                         : check_if_clock(importer, entry, fault);
    importer->at += importer->pass != PASS_APPLY;
    return is_sound ? IMPORTER_CONTINUES : refuse(importer, entry->index, fault);
}
