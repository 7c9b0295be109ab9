/* Writes random lines of script. Times come from few values, so that deadlines often tie. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "tests/model/books/books.h"

enum {
    MOVES_PER_RUN = 400,
    DEBOUNCE = NAMES - 1,
    CROWD = 20, /* more followers than are told at once */
};

static uint64_t random_state;
static char line[300];
static int names_in_use;

static int pick(int bound)
{
    return (int)test_random(&random_state, (uint64_t)bound);
}

static bool one_in(int odds)
{
    return pick(odds) == 0;
}

/* One of the choices, which end with "|" each. */
static void add_one_of(const char *choices)
{
    int count = 0;
    for (const char *each = choices; *each; each++)
        count += *each == '|';
    for (int passed = pick(count); passed > 0; passed--)
        choices = strchr(choices, '|') + 1;
    strncat(line, choices, strcspn(choices, "|"));
}

__attribute__((format(printf, 1, 2))) static void add(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + strlen(line), sizeof line - strlen(line), format, arguments);
    va_end(arguments);
}

static const char *any_name(void)
{
    return timer_names[one_in(12) ? DEBOUNCE : pick(names_in_use)];
}

static int64_t instant_in(int seconds)
{
    return (wall_now() - DRIVER_EPOCH) / SECOND + seconds;
}

static void add_schedule(bool is_edit)
{
    const int kind = pick(is_edit ? 9 : 10);
    const bool has_every = kind >= 3 && kind < 7 && !one_in(3);
    if (kind < 3)
        add(" cron=*/%d_*_*_*_* tz=UTC", 1 + pick(5));
    else if (kind < 5)
        add(" after=%d", 30 * pick(4));
    else if (kind < 7)
        add(" at=+%" PRId64, instant_in(30 * pick(5)));
    else if (kind < 9)
        add(" follows=%s after=%d", timer_names[pick(names_in_use)], one_in(3) ? 70 : 0);
    else
        add(" rest=%d", 45 + 50 * pick(2));
    if (has_every)
        add(" every=%d", 30 + 30 * pick(4));
    if (is_edit)
        add(" rest=-%s%s", has_every ? "" : " every=-", kind < 7 ? " follows=-" : " jitter=0");
    if (!is_edit && (has_every || kind < 3 || kind >= 7) && one_in(5))
        add(" times=%d", 1 + pick(6));
    if (!is_edit && kind < 3 && one_in(8))
        add(" until=+%" PRId64, instant_in(300 + 60 * pick(9)));
    if ((kind < 7 || kind == 9) && one_in(4))
        add(" jitter=%d", 40 * pick(5));
}

static void add_terms(int odds)
{
    static const char *const terms[] = {
        (" missed=all grace=-| missed=all grace=-| missed=coalesce grace=-|"
         " missed=skip| missed=skip grace=20| missed=skip grace=0|"),
        " key=k| key=k| key=l| key=-|",
        " runs-on=x| runs-on=-| runs-on=-|",
        " priority=-1| priority=0| priority=1|",
        " overlap=1| overlap=2| overlap=3|",
        " history=200| history=200| history=200| history=2| history=0|",
        " attempts=1| attempts=2| attempts=0|",
        " lease=1h| lease=5m| lease=50|",
        " backoff=0| backoff=40|",
        " retain=1d| retain=1d| retain=60|",
        " alerts=r| alerts=r max-age=5m| max-age=9m|",
    };
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        if (one_in(odds))
            add_one_of(terms[i]);
}

static void set(void)
{
    const char *name = any_name();
    add("set %s queue=%s", name, queue_names[one_in(3)]);
    if (name == timer_names[DEBOUNCE])
        add(" after=90 max-wait=%d", 60 + 60 * pick(3));
    else
        add_schedule(false);
    add_terms(2);
    if (one_in(4))
        add_one_of(" if=throttle| if=throttle| if=ensure| if=keep| paused|");
}

static void edit(void)
{
    const char *name = any_name();
    add("edit %s", name);
    if (name != timer_names[DEBOUNCE] && one_in(2))
        add_schedule(true);
    else if (one_in(4))
        add_one_of(name == timer_names[DEBOUNCE] ? " dry|"
                                                 : " jitter=0| jitter=50| queue=run| queue=q|");
    add_terms(8);
}

static void control(void)
{
    add_one_of("pause|pause|resume|resume|resume|trigger|hasten|hasten|abort|cancel|");
    add(" %s", any_name());
    if (line[0] == 'r' && one_in(3))
        add(" skip");
}

static void control_many(void)
{
    add_one_of("group.pause g|group.resume g|group.resume g|resume *|resume * skip|pause g/*|");
}

static void take(void)
{
    add("take %s as=%d prefetch=%d", queue_names[one_in(3)], pick(DRIVER_CONNECTIONS), pick(4));
    add_one_of("| confirm| label=x| label=x| label=x confirm|");
}

static void answer(void)
{
    const size_t first = (size_t)pick(MOST_JOBS);
    for (size_t i = 0; i < before.count; i++) {
        const struct open_job *job = &before.jobs[(first + i) % before.count];
        if (job->state != JOB_ASSIGNED)
            continue;
        if (job_find(driver.space, job->number)->awaits_touch && !one_in(3))
            add("touch");
        else
            add_one_of("ack|ack|ack|ack|retry|fail|release|decline|touch|");
        add(" %s seq=%" PRIu64 " as=%d", timer_names[job->name], job->seq,
            job->worker >= 0 ? job->worker : pick(DRIVER_CONNECTIONS));
        if (line[0] == 'r' && one_in(3))
            add(" after=50");
        return;
    }
    take();
}

static void steer_queue(void)
{
    add_one_of("queue.set|queue.set|queue.set|queue.pause|queue.resume|queue.resume|");
    const bool sets = line[sizeof "queue"] == 's';
    const bool pauses = line[sizeof "queue"] == 'p';
    add(" %s", queue_names[one_in(3)]);
    if (pauses)
        add_one_of("| for=90| for=10m|");
    if (!sets)
        return;
    add_one_of("|| concurrency=1| concurrency=2| concurrency=3|");
    add_one_of("|| each=1| each=2|");
    add_one_of("||| rate=1 per=1m| rate=3 per=1m burst=2| rate=2 per=1m burst=3|");
}

static void pass(void)
{
    add_one_of("pass 1|pass 10|pass 30|pass 30|pass 1m|pass 1m|pass 150|pass 6m|");
}

static void stand_still(void)
{
    add_one_of("stall |freeze |suspend |");
    add_one_of("30|2m|7m|");
}

static void restart(void)
{
    add_one_of("down |reboot |");
    add_one_of("0|30|4m|15m|");
    add_one_of("| crash|");
}

static void upset(void)
{
    add_one_of("close 0|close 1|close 2|close 0|import|limit 0|limit 900|limit 99999999|"
               "limit 99999999|");
}

static void save(void)
{
    add("save");
}

static const struct {
    void (*write)(void);
    int weight;
} moves[] = {
    {set, 6},         {edit, 6},  {control, 8},     {control_many, 2}, {take, 6},  {answer, 24},
    {steer_queue, 3}, {pass, 16}, {stand_still, 2}, {restart, 1},      {upset, 2}, {save, 2},
};

void play_at_random(uint64_t seed, void (*play_line)(const char *line))
{
    random_state = seed;
    names_in_use = 2 + pick(DEBOUNCE - 1);
    /* Each run has its own mix, so that some dwell on what others seldom reach. */
    int limits[COUNT_OF(moves)];
    int total = 0;
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        limits[i] = total += moves[i].weight * (1 << pick(3));
    for (int count = one_in(8) ? CROWD : 0; count > 0; count--) {
        snprintf(line, sizeof line, "set f%d follows=a retain=1d", count);
        play_line(line);
    }
    for (int move = 0; move < MOVES_PER_RUN && !play_complaint(); move++) {
        size_t chosen = 0;
        for (const int drawn = pick(total); drawn >= limits[chosen];)
            chosen++;
        line[0] = '\0';
        moves[chosen].write();
        /* The next request then comes before the work that this one has made. */
        if (one_in(5))
            add(" busy");
        play_line(line);
    }
}
