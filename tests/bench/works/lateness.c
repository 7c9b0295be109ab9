/* Sets one timer each millisecond, all with the same delay, and stops just before the first is
 * due. So they fire a millisecond apart, and no request wakes the server ahead of a firing.
 *
 * A deadline is the client's own clock just before sending, plus the delay. That is the one form
 * which every system can be given, and it takes no server's word for anything. */
#include <poll.h>

#include "tests/bench/script.h"
#include "tests/bench/server.h"
#include "tests/bench/works/chore.h"
#include "tests/bench/works/measure.h"

#define SPACING MILLISECOND

/* How long after the last deadline a firing is given up on. */
#define PATIENCE (5 * SECOND)

struct probes {
    struct script script;
    nanos delay;
    nanos *due;
    nanos *arrived;
    struct tally tally;
};

static struct probes probes_of(const struct trial *trial)
{
    const nanos delay = settings.quick ? SECOND : 2 * SECOND;
    const size_t count = (size_t)(delay / SPACING);
    return (struct probes){
        .script = script_of(trial, count, (struct order){.number = FIRST_HEARD, .after = delay}),
        .delay = delay,
        .due = allocate(count, sizeof(nanos)),
        .arrived = allocate(count, sizeof(nanos)),
        .tally = tally_of(FIRST_HEARD, count),
    };
}

static void hear(struct probes *probes, struct link *listener)
{
    link_read(listener);
    const nanos time = now();
    uint64_t number;
    for (struct text line; link_next(listener, &line);)
        if (probes->script.trial->system->read_firing(listener, line, &number))
            probes->arrived[tally_mark(&probes->tally, number)] = time;
    link_flush(listener);
}

/* Listens until `end`, or until every probe has fired. */
static void hear_until(struct probes *probes, struct link *listener, nanos end)
{
    for (nanos left; probes->tally.marked < probes->tally.count && (left = end - now()) > 0;) {
        struct pollfd ready = {.fd = listener->descriptor, .events = POLLIN};
        const struct timespec timeout = timespec_of(left);
        if (ppoll(&ready, 1, &timeout, NULL) > 0)
            hear(probes, listener);
    }
}

static void set_probes(struct probes *probes, struct link *setter, struct link *listener,
                       nanos start)
{
    const struct script *script = &probes->script;
    for (size_t i = 0; i < script->count; i++) {
        hear_until(probes, listener, start + (nanos)i * SPACING);
        buffer_add(&setter->output, script_request(script, i));
        probes->due[i] = now() + probes->delay;
        link_flush(setter);
        script->trial->system->check_set(setter, link_await(setter), i, false);
    }
}

/* A probe that never fired counts as arriving at `end`. */
static void sum_up(const struct probes *probes, const struct chores *chores, nanos end,
                   struct figures *figures)
{
    double *lateness = allocate(probes->tally.count, sizeof *lateness);
    size_t samples = 0;
    for (size_t i = 0; i < probes->tally.count; i++) {
        const nanos late = (probes->tally.seen[i] ? probes->arrived[i] : end) - probes->due[i];
        figures->early += late < 0;
        if (!chores || chores_cover(chores, probes->due[i]))
            lateness[samples++] = seconds(late);
    }
    if (samples == 0)
        fail("no timer came due while the other client was at work");
    figures->timed = probes->tally.marked;
    figures->of[FIGURE_P50] = quantile(lateness, samples, 0.5);
    figures->of[FIGURE_P99] = quantile(lateness, samples, 0.99);
}

void measure_lateness(const struct trial *trial, struct figures *figures)
{
    if (trial->chore == CHORE_RESUME)
        server_allow_connections(trial->count);
    struct link *setter = server_start(trial);
    struct chores *chores = trial->chore == CHORE_NONE ? NULL : chores_prepare(trial);
    if (!chores && trial->count > 0)
        fill(trial, setter);
    struct link *listener = server_connect();
    if (trial->system->listen)
        trial->system->listen(listener);
    struct probes probes = probes_of(trial);

    const nanos start = now() + 100 * MILLISECOND;
    if (chores)
        chores_start(chores, start + probes.delay, start + 2 * probes.delay);
    set_probes(&probes, setter, listener, start);

    const nanos firing_start = now(), cpu = server_cpu();
    hear_until(&probes, listener, probes.due[probes.tally.count - 1] + PATIENCE);
    const nanos end = now();
    figures->of[FIGURE_SERVER_LOAD] = seconds(server_cpu() - cpu) / seconds(end - firing_start);

    figures->cut_short = probes.tally.marked < probes.tally.count;
    if (figures->cut_short && !trial->may_lag)
        fail("only %zu of %zu timers fired", probes.tally.marked, probes.tally.count);
    if (chores)
        chores_await(chores);
    sum_up(&probes, chores, end, figures);
}
