#include "tests/bench/works/chore.h"

#include <inttypes.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "proto/protocol.h"
#include "proto/scan.h"
#include "tests/bench/script.h"
#include "tests/bench/server.h"
#include "tests/bench/works/crowd.h"
#include "tests/bench/works/downtime.h"

#define MOST_REPEATS 4096

/* With two cores, this client must not keep the one that reads the clock from running. */
#define NICENESS 10

struct chores {
    const struct trial *trial;
    struct link *link;
    struct script sets;
    struct tally listed;
    struct crowd *crowd;
    pthread_t thread;
    nanos from;
    nanos until;
    size_t repeats;
    struct {
        nanos start;
        nanos end;
    } spans[MOST_REPEATS];
};

static void change_all(struct chores *chores, const char *method)
{
    timerd_write(chores->link, method, "\"match\":\"" WAITING_PATTERN "\"");
    const struct text result = timerd_result(chores->link);
    if (NUMBER_AFTER(result, "\"count\":") != chores->trial->count)
        line_reject(result, "a count of all the waiting timers");
}

static void list_all(struct chores *chores)
{
    struct tally *listed = &chores->listed;
    memset(listed->seen, 0, listed->count * sizeof *listed->seen);
    listed->marked = 0;
    struct text cursor = TEXT("null");
    do {
        timerd_write(chores->link, "timer.list",
                     "\"match\":\"" WAITING_PATTERN "\",\"limit\":%d,\"cursor\":%.*s",
                     LIMIT_PAGE_ITEMS, TEXT_ARGS(cursor));
        const struct text page = timerd_result(chores->link);
        for (struct text rest = page; (rest = line_find(rest, TEXT("\"name\":\""))).bytes;)
            tally_mark(listed, name_read(rest));
        struct scanner scanner = scanner_of(AFTER(page, "\"cursor\":"));
        cursor = scan_value(&scanner);
    } while (scan_type_of(cursor) == SCAN_STRING);
    if (listed->marked != listed->count)
        fail("%zu timers of %zu were listed", listed->marked, listed->count);
}

/* Lists with a filter that no timer passes, and so goes through all of them. */
static void search_all(struct link *link, const char *filter)
{
    struct text cursor = TEXT("null");
    do {
        timerd_write(link, "timer.list", "%s,\"limit\":500,\"cursor\":%.*s", filter,
                     TEXT_ARGS(cursor));
        struct scanner scanner = scanner_of(AFTER(timerd_result(link), "\"cursor\":"));
        cursor = scan_value(&scanner);
    } while (scan_type_of(cursor) == SCAN_STRING);
}

static void act_as_page(struct link *link)
{
    timerd_write(link, "timer.list", "\"soonest\":true,\"limit\":501");
    timerd_result(link);
    search_all(link, "\"troubled\":true");
    search_all(link, "\"unserved\":true");
    search_all(link, "\"match\":\"*absent*\"");
}

static void set_followers(struct link *link, size_t count)
{
    timerd_write(link, "timer.set", "\"name\":\"head\",\"every\":3600,\"queue\":\"head\"");
    timerd_result(link);
    for (size_t i = 0; i < count; i++) {
        timerd_write(link, "timer.set",
                     "\"name\":\"" NAME_PREFIX
                     "%0*zu\",\"follows\":\"head\",\"lifetime\":\"memory\"",
                     NAME_DIGITS, i);
        timerd_result(link);
    }
    timerd_write(link, "job.take", "\"queue\":\"head\"");
    timerd_result(link);
    timerd_write(link, "subscribe", "\"match\":\"" WAITING_PATTERN "\"");
    timerd_result(link);
}

static void run_chain(struct chores *chores)
{
    struct link *link = chores->link;
    timerd_write(link, "timer.trigger", "\"name\":\"head\"");
    link_flush(link);
    for (size_t fired = 0; fired < chores->trial->count;) {
        const struct text line = link_await(link);
        const struct text job = line_find(line, TEXT("\"job\":\""));
        if (job.bytes) {
            timerd_write(link, "job.ack", "\"job\":\"%" PRIu64 "\"", line_number(job));
            link_flush(link);
        } else if (!line_find(line, TEXT("\"result\":{\"count\":1}")).bytes) {
            timerd_firing(line);
            fired++;
        }
    }
}

static void perform(struct chores *chores, enum chore chore)
{
    switch (chore) {
    case CHORE_FILL:
        script_play(&chores->sets, chores->link);
        break;
    case CHORE_LIST:
        list_all(chores);
        break;
    case CHORE_PAUSE:
        change_all(chores, "timer.pause");
        change_all(chores, "timer.resume");
        break;
    case CHORE_CANCEL:
        change_all(chores, "timer.cancel");
        break;
    case CHORE_RESUME:
        if (crowd_resume(chores->crowd) == 0)
            fail("nothing was replayed");
        break;
    case CHORE_FOLLOW:
        run_chain(chores);
        break;
    case CHORE_DOWNTIME:
        downtime_end(chores->link, chores->trial->count);
        break;
    case CHORE_PAGE:
        act_as_page(chores->link);
        break;
    case CHORE_NONE:
        break;
    }
}

static void *repeat(void *argument)
{
    struct chores *chores = argument;
    const enum chore chore = chores->trial->chore;
    const enum chore undoing = chore == CHORE_FILL     ? CHORE_CANCEL
                               : chore == CHORE_CANCEL ? CHORE_FILL
                                                       : CHORE_NONE;
    /* Linux applies this to the one thread. It fails only if we are nicer than that already. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), NICENESS);
    sleep_for(chores->from - now());
    for (; chores->repeats < MOST_REPEATS && now() < chores->until; chores->repeats++) {
        chores->spans[chores->repeats].start = now();
        perform(chores, chore);
        chores->spans[chores->repeats].end = now();
        if (chores->crowd)
            crowd_leave(chores->crowd);
        else if (now() < chores->until)
            perform(chores, undoing);
    }
    return NULL;
}

struct chores *chores_prepare(const struct trial *trial)
{
    struct chores *chores = allocate(1, sizeof *chores);
    chores->trial = trial;
    chores->link = server_connect();
    if (trial->chore == CHORE_RESUME) {
        chores->crowd = crowd_new(chores->link, trial->count);
        return chores;
    }
    if (trial->chore == CHORE_FOLLOW) {
        set_followers(chores->link, trial->count);
        return chores;
    }
    if (trial->chore == CHORE_DOWNTIME) {
        timerd_write(chores->link, "subscribe", "\"match\":\"" WAITING_PATTERN "\"");
        timerd_result(chores->link);
        return chores;
    }
    chores->sets = script_of(trial, trial->count, (struct order){.after = FAR_OFF});
    chores->listed = tally_of(0, trial->count);
    if (trial->chore != CHORE_FILL)
        perform(chores, CHORE_FILL);
    return chores;
}

void chores_start(struct chores *chores, nanos from, nanos until)
{
    chores->from = from;
    chores->until = until;
    if (pthread_create(&chores->thread, NULL, repeat, chores) != 0)
        fail("cannot start a thread");
}

void chores_await(struct chores *chores)
{
    pthread_join(chores->thread, NULL);
}

bool chores_cover(const struct chores *chores, nanos time)
{
    for (size_t i = 0; i < chores->repeats; i++)
        if (chores->spans[i].start <= time && time <= chores->spans[i].end)
            return true;
    return false;
}
