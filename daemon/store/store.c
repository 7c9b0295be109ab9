/* The event loop's side of the store: when to save, and what to tell the core.
 *
 * There is one batch, and it goes round three phases. While it is idle, changes gather in the
 * core's unsaved list. Once a reply waits for one, or one has waited 200 ms, the list is copied
 * into the batch, a slice in each loop pass. When the list is empty the batch is sealed with a
 * ticket and belongs to the writer, until that reports it saved. A batch that grows large while it
 * is copied goes to the writer in pieces, to be set aside on disk, and is still committed as one.
 *
 * Ids and serials are handed out before any commit, so the store keeps marks far ahead of them. A
 * start after a crash begins at the marks. */
#include "daemon/store/store.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <syslog.h>

#include "daemon/store/load.h"
#include "daemon/store/writer.h"
#include "proto/protocol.h"

/* How far ahead of their use ids and serials are reserved on disk. */
#define RESERVE (UINT64_C(1) << 32)
#define PROGRESS_DELAY (200 * MILLISECOND)
#define ANCHOR_INTERVAL MINUTE
#define WATCH_INTERVAL (250 * MILLISECOND)
#define SLICE_RECORDS 2048
#define SLICE_BYTES (512 * KIB)
/* A batch beyond this waits for its commit outside memory. */
#define PIECE_BYTES (4 * MIB)

enum phase {
    PHASE_IDLE,
    PHASE_COPYING,
    PHASE_SETTING_ASIDE,
    PHASE_WRITING,
};

struct store {
    struct core *core;
    struct store_options options;
    struct writer writer;
    enum phase phase;
    size_t left_after_slice;
    uint64_t sealed_ticket;
    bool is_full;           /* the latest try at the batch found no room */
    uint64_t seen_removals; /* the core's count, when they last joined a batch */
    uint64_t aside_left;    /* how many more bytes of this batch may be set aside */
    bool rests_on_anchor;   /* something in this batch does */
    struct footing footing; /* the latest that was put in a batch */
    /* On the clock of now_of. */
    nanos progress_due; /* NEVER while nothing is listed */
    nanos anchor_due;
    nanos removals_due;
    nanos watched_at;
    nanos stalled_for;
    unsigned seen_progress;
    char failure[sizeof(struct cause) + 32];
};

static nanos now_of(const struct store *store)
{
    if (store->options.read_pace)
        return store->options.read_pace();
    const struct timeline *time = &store->core->time;
    return time->now.of[KERNEL_MONOTONIC] - time->offset.of[KERNEL_MONOTONIC];
}

static void begin_failing(struct store *store, const char *cause)
{
    snprintf(store->failure, sizeof store->failure, "cannot save: %s", cause);
    if (!store->core->unsaved.is_failing && !store->options.is_shared) {
        char message[sizeof store->failure + 96];
        snprintf(message, sizeof message, "the store %s; timers keep firing, and saving is retried",
                 store->failure);
        store->options.log(LOG_ERR, message);
    }
    store->core->unsaved.is_failing = true;
}

static uint64_t next_block(uint64_t number)
{
    return (number / ID_BLOCK + 1) * ID_BLOCK;
}

static struct high_water marks_ahead(const struct core *core)
{
    return (struct high_water){core->used.id + RESERVE, next_block(core->used.serial) + RESERVE};
}

static bool reserve_is_low(const struct store *store)
{
    const struct high_water *used = &store->core->used;
    return used->id + RESERVE / 2 > store->footing.marks.id ||
           used->serial + RESERVE / 2 > store->footing.marks.serial;
}

static void add_footing(struct store *store, struct high_water marks)
{
    store->footing = (struct footing){1, timeline_anchor(&store->core->time), marks,
                                      store->options.is_fake_time};
    store->anchor_due = now_of(store) + ANCHOR_INTERVAL;
    batch_add_footing(&store->writer.batch, &store->footing);
}

/* After a reboot, the wall clock says where boottime stands, however old the anchor is. Any other
 * clock resumes from the anchor. */
static bool rests_on_anchor(const struct record *record)
{
    if (record->kind != RECORD_TIMER)
        return record->kind == RECORD_CLOCK || record->kind == RECORD_QUEUE;
    const struct timer_spec *spec = &record->timer.spec;
    return !(text_equal(spec->clock, TEXT("boottime")) ||
             text_equal(spec->clock, TEXT("realtime"))) ||
           (spec->queue.bytes && record->timer.job.state == JOB_BACKOFF);
}

/* The anchor has a page of its own, which would double what a small commit writes. */
static bool needs_anchor(const struct store *store)
{
    return store->rests_on_anchor || store->writer.batch.length == 0 ||
           store->core->unsaved.anchor_is_stale || reserve_is_low(store) ||
           !store->footing.anchor.wall_was_set || now_of(store) >= store->anchor_due;
}

static void begin_batch(struct store *store)
{
    store->rests_on_anchor = store->options.is_shared || store->options.is_fake_time;
    /* With a bound, since changes may come faster than the disk takes them. */
    store->aside_left =
        store->options.backend->set_aside ? 2 * store->core->memory.used + 16 * PIECE_BYTES : 0;
}

static void begin_copying(struct store *store)
{
    store->phase = PHASE_COPYING;
    store->left_after_slice = store->core->unsaved.count;
}

static void submit(struct store *store, enum writer_task task)
{
    store->phase = task == WRITER_COMMIT ? PHASE_WRITING : PHASE_SETTING_ASIDE;
    store->watched_at = now_of(store);
    store->stalled_for = 0;
    writer_submit(&store->writer, task);
}

static void hand_over(struct store *store, struct high_water marks)
{
    if (needs_anchor(store))
        add_footing(store, marks);
    store->sealed_ticket = unsaved_seal(&store->core->unsaved);
    store->writer.backend->ticket = store->sealed_ticket;
    store->seen_removals = store->core->unsaved.removals;
    store->progress_due = NEVER;
    submit(store, WRITER_COMMIT);
}

static bool has_piece(const struct store *store)
{
    const size_t length = store->writer.batch.length;
    return length >= PIECE_BYTES && length <= store->aside_left;
}

static void set_piece_aside(struct store *store)
{
    store->aside_left -= store->writer.batch.length;
    store->rests_on_anchor = true;
    submit(store, WRITER_SET_ASIDE);
}

/* Copies `owed` records and a slice more, or until there is a piece. False if out of memory. */
static bool copy_records(struct store *store, size_t owed)
{
    struct buffer *batch = &store->writer.batch;
    const size_t start = batch->length;
    struct record record;
    for (size_t taken = 0; batch_reserve(batch); taken++) {
        const bool is_enough =
            taken >= owed && (taken - owed >= SLICE_RECORDS || batch->length - start > SLICE_BYTES);
        if (is_enough || has_piece(store) || !record_take(&store->core->unsaved, &record))
            return true;
        store->rests_on_anchor = store->rests_on_anchor || rests_on_anchor(&record);
        batch_add_record(batch, &record);
    }
    return false;
}

/* On a full disk, later removals join the batch that did not fit, so that the back end can free
 * their room. Nothing else does, or it would grow for as long as the disk is full. */
static void add_later_removals(struct store *store, nanos now)
{
    struct unsaved *unsaved = &store->core->unsaved;
    if (!store->is_full || unsaved->removals == store->seen_removals || now < store->removals_due ||
        !writer_take_back(&store->writer))
        return;
    store->seen_removals = unsaved->removals;
    store->removals_due = nanos_add(now, PROGRESS_DELAY);
    struct timer *cursor = NULL;
    struct record record;
    while (batch_reserve(&store->writer.batch) && record_take_removal(unsaved, &cursor, &record))
        batch_add_record(&store->writer.batch, &record);
    submit(store, WRITER_COMMIT);
}

static nanos watch_writer(struct store *store, nanos now)
{
    if (store->core->unsaved.is_failing)
        return NEVER;
    /* A long gap means that the whole process stood still, which is no fault of the disk. */
    store->stalled_for += nanos_min(now - store->watched_at, SECOND);
    store->watched_at = now;
    const unsigned progress = writer_progress(&store->writer);
    if (progress != store->seen_progress)
        store->stalled_for = 0;
    store->seen_progress = progress;
    if (store->stalled_for >= STORE_PATIENCE) {
        begin_failing(store, "the disk has not answered for 5 s");
        return NEVER;
    }
    /* On a grid, so that a series of commits does not move the caller's timer each time. */
    return (now / WATCH_INTERVAL + 1) * WATCH_INTERVAL;
}

/* Each slice also takes as many as were listed since the last, so the list always empties. */
static nanos copy_slice(struct store *store, nanos now)
{
    const struct unsaved *unsaved = &store->core->unsaved;
    const bool had_memory = copy_records(store, unsaved->count - store->left_after_slice);
    store->left_after_slice = unsaved->count;
    if (!had_memory) {
        begin_failing(store, "out of memory");
        return now + PROGRESS_DELAY;
    }
    if (unsaved->count == 0)
        hand_over(store, marks_ahead(store->core));
    else if (has_piece(store))
        set_piece_aside(store);
    else
        return now;
    return watch_writer(store, now);
}

static nanos next_commit(const struct store *store, uint64_t wanted_ticket, nanos now)
{
    const struct unsaved *unsaved = &store->core->unsaved;
    if (wanted_ticket >= unsaved->ticket || unsaved->anchor_is_stale || reserve_is_low(store))
        return now;
    const bool has_deadlines = unsaved->durable_timers > 0 || unsaved->durable_clocks > 0;
    return nanos_min(store->progress_due, has_deadlines ? store->anchor_due : NEVER);
}

static bool is_with_writer(const struct store *store)
{
    return store->phase == PHASE_WRITING || store->phase == PHASE_SETTING_ASIDE;
}

nanos store_pump(struct store *store, uint64_t wanted_ticket)
{
    const nanos now = now_of(store);
    if (store->core->unsaved.count > 0 && store->progress_due == NEVER)
        store->progress_due = now + PROGRESS_DELAY;
    add_later_removals(store, now);
    if (is_with_writer(store))
        return watch_writer(store, now);
    if (store->phase == PHASE_IDLE) {
        const nanos due = next_commit(store, wanted_ticket, now);
        if (due > now)
            return due;
        begin_batch(store);
        begin_copying(store);
    }
    return copy_slice(store, now);
}

void store_collect(struct store *store)
{
    const struct writer_news news = writer_take_news(&store->writer);
    struct unsaved *unsaved = &store->core->unsaved;
    if (!is_with_writer(store))
        return;
    store->is_full = news.is_full;
    if (news.has_failed) {
        begin_failing(store, news.cause.text);
    } else if (!news.is_busy && store->phase == PHASE_SETTING_ASIDE) {
        if (store->writer.batch.length > 0)
            store->aside_left = 0;
        begin_copying(store);
    } else if (!news.is_busy) {
        if (unsaved->is_failing)
            store->options.log(LOG_NOTICE, "the store is being saved again");
        unsaved->is_failing = false;
        unsaved->saved_ticket = store->sealed_ticket;
        store->phase = PHASE_IDLE;
    }
}

int store_descriptor(const struct store *store)
{
    return store->writer.descriptor;
}

const char *store_failure(const struct store *store)
{
    return store->core->unsaved.is_failing ? store->failure : NULL;
}

/* With nothing reserved on disk, only the wall clock can keep the next start from repeating
 * numbers. */
static bool reload_as_failing(struct store *store, const struct store_options *options,
                              const char *cause, struct fault *fault)
{
    const nanos wall =
        nanos_min(nanos_max(options->core.kernel.of[KERNEL_REALTIME], 0), INSTANT_MAX);
    core_free(store->core);
    store->core = load_core(store->writer.backend, options,
                            next_block((uint64_t)(wall / MICROSECOND)), fault);
    store->footing = (struct footing){0};
    if (store->core)
        begin_failing(store, cause);
    return store->core != NULL;
}

static bool reserve_numbers(struct store *store, const struct store_options *options,
                            struct fault *fault)
{
    struct writer *writer = &store->writer;
    if (!batch_reserve(&writer->batch))
        return REFUSE_NO_MEMORY(fault);
    add_footing(store, marks_ahead(store->core));
    struct cause cause;
    const bool saved =
        writer->backend->calls->commit(writer->backend, &writer->batch, true, &cause);
    writer->batch.length = 0;
    if (saved) {
        store->core->unsaved.anchor_is_stale = false;
        return true;
    }
    if (options->is_shared)
        return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL, "%s", cause.text);
    if (!writer->backend->is_new)
        return reload_as_failing(store, options, cause.text, fault);
    return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "cannot write the new store %s: %s; check the disk and its free space",
                  writer->backend->name, cause.text);
}

static bool start(struct store *store, const struct store_options *options, struct fault *fault)
{
    struct writer *writer = &store->writer;
    writer->backend = options->backend->open(options, fault);
    if (!writer->backend)
        return false;
    store->core = load_core(writer->backend, options, 0, fault);
    if (!store->core || !options->backend->accept(writer->backend, fault) ||
        !reserve_numbers(store, options, fault))
        return false;
    return writer_start(writer) ||
           REFUSE(fault, FAULT_LIMIT, NULL,
                  "cannot start the store's thread: %s; raise the limits on threads and open files",
                  strerror(errno));
}

struct store *store_open(const struct store_options *options, struct core **core,
                         struct fault *fault)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store) {
        (void)REFUSE_NO_MEMORY(fault);
        return NULL;
    }
    store->options = *options;
    store->progress_due = NEVER;
    if (start(store, options, fault)) {
        *core = store->core;
        return store;
    }
    if (store->writer.backend)
        options->backend->close(store->writer.backend, false);
    free(store->writer.backend);
    buffer_free(&store->writer.batch);
    core_free(store->core);
    free(store);
    return NULL;
}

static bool flush(struct store *store)
{
    const bool saved = writer_flush(&store->writer);
    store_collect(store);
    return saved;
}

static bool copy_all(struct store *store)
{
    if (store->phase == PHASE_IDLE)
        begin_batch(store);
    store->rests_on_anchor = true;
    while (copy_records(store, SIZE_MAX)) {
        if (store->core->unsaved.count == 0)
            return true;
        set_piece_aside(store);
        if (!flush(store))
            break;
    }
    return false;
}

bool store_close(struct store *store)
{
    const struct high_water *used = &store->core->used;
    add_later_removals(store, NEVER);
    bool saved = flush(store) && copy_all(store);
    if (saved) {
        /* What was reserved and not used is given back, so that restarts do not eat up numbers. */
        hand_over(store, (struct high_water){used->id, next_block(used->serial)});
        saved = flush(store);
    }
    store->core->unsaved.is_failing = !saved;
    if (writer_stop(&store->writer)) {
        free(store->writer.backend);
        buffer_free(&store->writer.batch);
        free(store);
    }
    return saved;
}
