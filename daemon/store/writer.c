/* The loop and the thread share one batch, and `news.is_busy` says whose it is. The thread keeps a
 * batch that failed, and rests between its tries; only then may the loop take it back. The flags
 * change under the mutex, and the database is only ever called outside it. */
#include "daemon/store/writer.h"

#include <errno.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/store/thread.h"
#include "proto/moment.h"
#include "proto/protocol.h"

#define FIRST_RETRY (20 * MILLISECOND)
#define SLOWEST_RETRY SECOND
#define WATCH_INTERVAL (100 * MILLISECOND)
#define LINGER_TIME (250 * MICROSECOND)
#define LINGERINGS_IN_VAIN 4
#define BATCHES_WITHOUT_LINGERING 32
#define KEPT_BATCH_BYTES (4 * MIB)

static struct timespec from_now(nanos wait)
{
    const nanos then = moment_on(CLOCK_MONOTONIC) + wait;
    return (struct timespec){.tv_sec = (time_t)(then / SECOND), .tv_nsec = (long)(then % SECOND)};
}

/* With the mutex locked. False once the deadline has passed. */
static bool await_change(struct writer *writer, const struct timespec *deadline)
{
    return pthread_cond_timedwait(&writer->changed, &writer->mutex, deadline) != ETIMEDOUT;
}

static void unlock_and_tell(struct writer *writer)
{
    pthread_mutex_unlock(&writer->mutex);
    pthread_cond_broadcast(&writer->changed);
}

static void report(struct writer *writer, const struct writer_news *news)
{
    pthread_mutex_lock(&writer->mutex);
    writer->news = *news;
    writer->is_resting = news->is_busy;
    unlock_and_tell(writer);
    eventfd_write(writer->descriptor, 1);
}

/* Waits, unless the daemon is stopping. False if the batch was taken back meanwhile. */
static bool rest(struct writer *writer, nanos wait, bool *is_last_chance)
{
    const struct timespec deadline = from_now(wait);
    pthread_mutex_lock(&writer->mutex);
    while (writer->is_resting && !writer->is_last_chance && await_change(writer, &deadline))
        continue;
    const bool has_batch = writer->is_resting;
    writer->is_resting = false;
    *is_last_chance = writer->is_last_chance;
    pthread_mutex_unlock(&writer->mutex);
    return has_batch;
}

static void save_batch(struct writer *writer)
{
    struct backend *backend = writer->backend;
    struct writer_news news = {.has_failed = true};
    bool is_last_try = false;
    nanos wait = FIRST_RETRY;
    while (!backend->calls->commit(backend, &writer->batch, writer->is_in_doubt, &news.cause)) {
        writer->is_in_doubt = true;
        is_last_try = is_last_try || backend->is_lost;
        news.is_busy = !is_last_try;
        news.is_full = backend->is_full;
        report(writer, &news);
        if (is_last_try || !rest(writer, wait, &is_last_try))
            return;
        wait = nanos_min(2 * wait, SLOWEST_RETRY);
    }
    writer->is_in_doubt = false;
    buffer_reset(&writer->batch, KEPT_BATCH_BYTES);
    report(writer, &(struct writer_news){0});
    backend->calls->tidy(backend);
}

static void set_batch_aside(struct writer *writer)
{
    if (writer->backend->calls->set_aside(writer->backend, &writer->batch))
        writer->batch.length = 0;
    report(writer, &(struct writer_news){0});
}

static void expect_commit(const struct writer *writer, bool is_expected)
{
    if (writer->backend->calls->expect)
        writer->backend->calls->expect(writer->backend, is_expected);
}

/* A client that waits for each reply sends its next request sooner than this thread could fall
 * asleep and be woken. So it stays awake for a moment, unless that was in vain several times in a
 * row. It yields meanwhile, since the loop may be waiting for the same processor. */
static void linger(struct writer *writer)
{
    if (writer->missed_batches >= LINGERINGS_IN_VAIN) {
        if (++writer->missed_batches == LINGERINGS_IN_VAIN + BATCHES_WITHOUT_LINGERING)
            writer->missed_batches = 0;
        return;
    }
    expect_commit(writer, true);
    for (const nanos end = moment_on(CLOCK_MONOTONIC) + LINGER_TIME;
         moment_on(CLOCK_MONOTONIC) < end; sched_yield()) {
        /* The hint may still be that of the batch before the one that was taken. */
        if (atomic_load_explicit(&writer->hinted, memory_order_relaxed) == writer->taken + 1) {
            writer->missed_batches = 0;
            return;
        }
    }
    writer->missed_batches++;
    expect_commit(writer, false);
}

static bool await_batch(struct writer *writer)
{
    linger(writer);
    pthread_mutex_lock(&writer->mutex);
    while (!writer->news.is_busy && !writer->must_stop)
        pthread_cond_wait(&writer->changed, &writer->mutex);
    writer->taken = writer->submitted;
    const bool has_batch = !writer->must_stop;
    pthread_mutex_unlock(&writer->mutex);
    return has_batch;
}

static void *write_batches(void *argument)
{
    struct writer *writer = argument;
    pthread_setname_np(pthread_self(), "timerd-store");
    while (await_batch(writer))
        (writer->task == WRITER_COMMIT ? save_batch : set_batch_aside)(writer);
    writer->backend->calls->close(writer->backend, !writer->is_in_doubt);
    pthread_mutex_lock(&writer->mutex);
    writer->has_stopped = true;
    unlock_and_tell(writer);
    return NULL;
}

static void release(struct writer *writer)
{
    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->mutex);
    close(writer->descriptor);
}

bool writer_start(struct writer *writer)
{
    writer->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (writer->descriptor < 0)
        return false;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&writer->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&writer->mutex, NULL);

    /* The thread gets no SIGXFSZ, so a file size limit is a failed write. */
    if (thread_start(&writer->thread, "timerd-store", write_batches, writer))
        return true;
    const int error = errno;
    release(writer);
    errno = error;
    return false;
}

void writer_submit(struct writer *writer, enum writer_task task)
{
    pthread_mutex_lock(&writer->mutex);
    writer->task = task;
    writer->news.is_busy = true;
    writer->submitted++;
    unlock_and_tell(writer);
    atomic_store_explicit(&writer->hinted, writer->submitted, memory_order_relaxed);
}

bool writer_take_back(struct writer *writer)
{
    pthread_mutex_lock(&writer->mutex);
    const bool was_resting = writer->is_resting;
    if (was_resting)
        writer->news = (struct writer_news){0};
    writer->is_resting = false;
    unlock_and_tell(writer);
    return was_resting;
}

struct writer_news writer_take_news(struct writer *writer)
{
    eventfd_t count;
    eventfd_read(writer->descriptor, &count);
    pthread_mutex_lock(&writer->mutex);
    const struct writer_news news = writer->news;
    pthread_mutex_unlock(&writer->mutex);
    return news;
}

unsigned writer_progress(struct writer *writer)
{
    return atomic_load_explicit(writer->backend->progress, memory_order_relaxed);
}

/* With the mutex locked: waits for a flag to take a value, for as long as the thread gets on. */
static bool await_flag(struct writer *writer, const bool *flag, bool wanted, nanos patience)
{
    unsigned seen = writer_progress(writer);
    for (nanos stalled = 0; *flag != wanted && stalled < patience;) {
        const struct timespec deadline = from_now(WATCH_INTERVAL);
        if (!await_change(writer, &deadline))
            stalled += WATCH_INTERVAL;
        if (seen != writer_progress(writer))
            stalled = 0;
        seen = writer_progress(writer);
    }
    return *flag == wanted;
}

bool writer_flush(struct writer *writer)
{
    pthread_mutex_lock(&writer->mutex);
    writer->is_last_chance = true;
    pthread_cond_broadcast(&writer->changed);
    const bool saved = await_flag(writer, &writer->news.is_busy, false, STORE_PATIENCE) &&
                       !writer->news.has_failed;
    pthread_mutex_unlock(&writer->mutex);
    return saved;
}

bool writer_stop(struct writer *writer)
{
    pthread_mutex_lock(&writer->mutex);
    writer->is_last_chance = true;
    writer->must_stop = true;
    pthread_cond_broadcast(&writer->changed);
    /* If it is still busy, writer_flush has already waited for it in vain. */
    const bool has_stopped =
        await_flag(writer, &writer->has_stopped, true, writer->news.is_busy ? 0 : STORE_PATIENCE);
    pthread_mutex_unlock(&writer->mutex);
    if (!has_stopped) {
        pthread_detach(writer->thread);
        return false;
    }
    pthread_join(writer->thread, NULL);
    release(writer);
    return true;
}
