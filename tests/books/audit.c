#include "tests/books/audit.h"

#include <stdlib.h>

/* What is known of one occurrence. Each set has a bit for each attempt. */
struct entry {
    unsigned started;
    unsigned recorded;
    bool has_ended;
    bool is_skipped;
    int outcomes;
};

struct audit {
    long long occurrences;
    long long attempts;
    struct entry *entries; /* by seq */
    struct audit_totals *totals;
};

static const char *read_line(struct audit *audit, const char *event, long long seq,
                             long long attempt)
{
    if (strcmp(event, "overlap") == 0)
        return test_format("%lld ran beside a command that it must not", seq);
    if (seq < 1 || seq > audit->occurrences || attempt < 1 || attempt > audit->attempts)
        return test_format("there should be no attempt %lld at %lld", attempt, seq);
    struct entry *entry = &audit->entries[seq];
    if (strcmp(event, "end") == 0) {
        entry->has_ended = true;
        return NULL;
    }
    if (entry->started & 1U << attempt)
        return test_format("attempt %lld at %lld started twice", attempt, seq);
    entry->started |= 1U << attempt;
    audit->totals->starts++;
    return NULL;
}

static const char *read_book(struct audit *audit, const char *name, const char *book)
{
    const char *problem = NULL;
    for (char *rest = test_format("%s", book); !problem && *rest;) {
        const char *event = strsep(&rest, " ");
        const char *timer = strsep(&rest, " ");
        const long long seq = strtoll(strsep(&rest, " "), NULL, 10);
        const long long attempt = strtoll(strsep(&rest, "\n"), NULL, 10);
        if (strcmp(timer, name) == 0)
            problem = read_line(audit, event, seq, attempt);
    }
    return problem;
}

/* A run or a skip stands for `count` occurrences, of which `seq` is the last. A job can take in
 * occurrences from both sides of a skip, so the skips must be settled first. */
static const char *settle(struct audit *audit, const json_t *item, bool is_skip, long long *total)
{
    const long long last = integer_at(item, "seq");
    const long long count = integer_at(item, "count");
    long long left = count;
    for (long long seq = last; left > 0 && seq >= 1 && seq <= audit->occurrences; seq--) {
        struct entry *entry = &audit->entries[seq];
        if (!is_skip && entry->is_skipped && seq < last)
            continue;
        entry->is_skipped |= is_skip;
        entry->outcomes++;
        left--;
    }
    if (count < 1 || left > 0)
        return test_format("%s is for occurrences that never came", json_show(item));
    *total += count;
    return NULL;
}

static const char *read_run(struct audit *audit, const json_t *run)
{
    const long long seq = integer_at(run, "seq");
    const long long attempt = integer_at(run, "attempt");
    if (seq < 1 || seq > audit->occurrences || attempt > audit->attempts)
        return test_format("there should be no run %s", json_show(run));
    struct entry *entry = &audit->entries[seq];
    entry->recorded |= 1U << attempt;
    if (json_is_true(json_at(run, "ok")))
        return entry->has_ended ? settle(audit, run, false, &audit->totals->succeeded)
                                : test_format("%lld succeeded, but its command never ended", seq);
    const char *failure = string_at(run, "failure");
    audit->totals->lost +=
        strcmp(failure, "worker_lost") == 0 || strcmp(failure, "lease_expired") == 0;
    const bool is_last = attempt == audit->attempts || strcmp(failure, "aborted") == 0;
    return is_last ? settle(audit, run, false, &audit->totals->given_up) : NULL;
}

const char *audit_timer(const char *name, long long occurrences, long long attempts,
                        const char *book, const json_t *history, struct audit_totals *totals)
{
    struct audit audit = {occurrences, attempts,
                          test_keep(calloc((size_t)occurrences + 1, sizeof *audit.entries)),
                          totals};
    const json_t *runs = json_at(history, "runs");
    const json_t *skips = json_at(history, "skips");
    const char *problem = read_book(&audit, name, book);
    for (size_t i = 0; !problem && i < json_array_size(skips); i++)
        problem = settle(&audit, json_array_get(skips, i), true, &totals->skipped);
    for (size_t i = 0; !problem && i < json_array_size(runs); i++)
        problem = read_run(&audit, json_array_get(runs, i));
    for (long long seq = 1; !problem && seq <= occurrences; seq++) {
        const struct entry *entry = &audit.entries[seq];
        if (entry->started & ~entry->recorded)
            problem = test_format("%lld started with no run", seq);
        else if (entry->outcomes != 1)
            problem = test_format("%lld is accounted for %d times", seq, entry->outcomes);
    }
    return problem;
}
