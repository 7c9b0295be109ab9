#include "tests/bench/script.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

/* The most requests that are unanswered at once, for every system alike. */
#define PIPELINE_DEPTH 10000

/* beanstalkd writes each reply on its own, and would pay to wake us for every one. So when
 * replies trickle in, they are left to gather, for far less time than the pipeline lasts. */
#define TRICKLE 100
#define NAP (100 * MICROSECOND)

void script_add(struct script *script, struct order order)
{
    order.place = script->count++;
    if (script->trial->scattered)
        order.after += nrand48(script->seed) % (DAY / MILLISECOND) * MILLISECOND;
    script->trial->system->write_set(&script->text, script->trial, order);
    buffer_add(&script->ends, (struct text){(const char *)&script->text.length, sizeof(size_t)});
    must(!script->text.failed && !script->ends.failed, "preparing requests");
}

struct script script_of(const struct trial *trial, size_t count, struct order first)
{
    struct script script = {.trial = trial};
    for (size_t i = 0; i < count; i++, first.number++)
        script_add(&script, first);
    return script;
}

/* The length of the first `count` requests. */
static size_t length_of(const struct script *script, size_t count)
{
    size_t length = 0;
    if (count > 0)
        memcpy(&length, script->ends.bytes + (count - 1) * sizeof length, sizeof length);
    return length;
}

struct text script_request(const struct script *script, size_t place)
{
    const size_t start = length_of(script, place);
    return (struct text){script->text.bytes + start, length_of(script, place + 1) - start};
}

nanos script_play(const struct script *script, struct link *link)
{
    size_t sent = 0, answered = 0;
    bool writable = true;
    const nanos start = now();
    while (answered < script->count) {
        const size_t window = answered + PIPELINE_DEPTH;
        const size_t allowed = length_of(script, window < script->count ? window : script->count);
        if (sent < allowed && writable) {
            const ssize_t size = send(link->descriptor, script->text.bytes + sent, allowed - sent,
                                      MSG_DONTWAIT | MSG_NOSIGNAL);
            must(size >= 0 || errno == EAGAIN, "writing to the socket");
            sent += size > 0 ? (size_t)size : 0;
        }
        writable = sent == allowed;
        struct pollfd ready = {link->descriptor, writable ? POLLIN : POLLIN | POLLOUT, 0};
        must(poll(&ready, 1, -1) == 1, "poll");
        writable = writable || (ready.revents & POLLOUT);
        if (ready.revents == POLLOUT)
            continue;
        link_read(link);
        const size_t before = answered;
        for (struct text line; link_next(link, &line); answered++) {
            if (answered == script->count)
                line_reject(line, "no more replies");
            script->trial->system->check_set(link, line, answered, script->replaces);
        }
        if (answered - before < TRICKLE && answered + TRICKLE < script->count)
            sleep_for(NAP);
    }
    return now() - start;
}

void fill(const struct trial *trial, struct link *link)
{
    struct script script = script_of(trial, trial->count, (struct order){.after = FAR_OFF});
    script_play(&script, link);
    expect_held(trial, link, trial->count);
    buffer_free(&script.text);
    buffer_free(&script.ends);
}

void expect_held(const struct trial *trial, struct link *link, uint64_t count)
{
    const uint64_t held = trial->system->count(link);
    if (held != count)
        fail("the server holds %" PRIu64 " timers, not %" PRIu64, held, count);
}

struct tally tally_of(uint64_t first, size_t count)
{
    return (struct tally){.first = first, .count = count, .seen = allocate(count, sizeof(bool))};
}

size_t tally_mark(struct tally *tally, uint64_t number)
{
    const uint64_t place = number - tally->first;
    if (place >= tally->count)
        fail("heard of timer %" PRIu64 ", which was not expected", number);
    if (tally->seen[place])
        fail("heard of timer %" PRIu64 " twice", number);
    tally->seen[place] = true;
    tally->marked++;
    return (size_t)place;
}
