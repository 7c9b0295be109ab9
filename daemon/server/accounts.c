#include "daemon/server/accounts.h"

#include <event2/event.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/rpc/ownership.h"
#include "daemon/server/log.h"
#include "daemon/store/thread.h"

#define ANSWERS_PER_PASS 32

static const struct timeval patience = {.tv_sec = 2};

/* Short enough that a pipe passes it whole. */
struct answer {
    uint32_t uid;
    char name[LIMIT_NAME_BYTES + 1]; /* empty if the lookup failed */
};

struct ends {
    int questions;
    int answers;
};

static void close_ends(struct ends ends)
{
    close(ends.questions);
    close(ends.answers);
}

static void *answer_all(void *argument)
{
    const struct ends ends = *(struct ends *)argument;
    for (uint32_t uid; read(ends.questions, &uid, sizeof uid) == sizeof uid;) {
        struct answer answer = {.uid = uid};
        struct passwd entry;
        struct passwd *found = NULL;
        char room[16 * KIB];
        if (getpwuid_r(uid, &entry, room, sizeof room, &found) == 0 && found)
            snprintf(answer.name, sizeof answer.name, "%s", found->pw_name);
        text_make_printable(answer.name);
        if (write(ends.answers, &answer, sizeof answer) != sizeof answer)
            break;
    }
    close_ends(ends);
    return NULL;
}

static void on_answers(evutil_socket_t descriptor, short what, void *context)
{
    (void)what;
    struct accounts *accounts = context;
    struct answer answers[ANSWERS_PER_PASS];
    const ssize_t length = read(descriptor, answers, sizeof answers);
    for (ssize_t i = 0; i < length / (ssize_t)sizeof *answers; i++)
        ownership_resolved(accounts->service, answers[i].uid,
                           text_of(answers[i].name[0] ? answers[i].name : NULL));
    if (accounts->service->lookups.answered < accounts->service->lookups.asked)
        evtimer_add(accounts->patience, &patience);
    else
        evtimer_del(accounts->patience);
}

static void on_silence(evutil_socket_t descriptor, short what, void *context)
{
    (void)descriptor;
    (void)what;
    log_message(LOG_WARNING, "the name service does not answer, so accounts go unchecked for now");
    ownership_give_up_waiting(((struct accounts *)context)->service);
}

static bool start_thread(struct ends ends)
{
    /* A process has one such thread, which may outlast everything else. */
    static struct ends own;
    own = ends;
    pthread_t thread;
    return thread_start(&thread, "timerd-accounts", answer_all, &own) &&
           pthread_detach(thread) == 0;
}

static void free_events(struct accounts *accounts)
{
    if (accounts->answers)
        event_free(accounts->answers);
    if (accounts->patience)
        event_free(accounts->patience);
    accounts->answers = accounts->patience = NULL;
}

static bool start(struct accounts *accounts)
{
    int questions[2] = {-1, -1};
    int answers[2] = {-1, -1};
    if (pipe2(questions, O_CLOEXEC) == 0 && pipe2(answers, O_CLOEXEC) == 0 &&
        fcntl(questions[1], F_SETFL, O_NONBLOCK) == 0) {
        accounts->answers =
            event_new(accounts->base, answers[0], EV_READ | EV_PERSIST, on_answers, accounts);
        accounts->patience = evtimer_new(accounts->base, on_silence, accounts);
    }
    accounts->questions = questions[1];
    if (accounts->answers && accounts->patience && event_add(accounts->answers, NULL) == 0 &&
        start_thread((struct ends){questions[0], answers[1]}))
        return true;
    free_events(accounts);
    close_ends((struct ends){questions[0], answers[1]});
    close_ends((struct ends){questions[1], answers[0]});
    return false;
}

bool accounts_look_up(struct accounts *accounts, uint32_t uid)
{
    if ((!accounts->answers && !start(accounts)) ||
        write(accounts->questions, &uid, sizeof uid) != sizeof uid) {
        log_message(LOG_WARNING, "cannot check the account of uid %u", (unsigned)uid);
        return false;
    }
    if (!evtimer_pending(accounts->patience, NULL))
        evtimer_add(accounts->patience, &patience);
    return true;
}

void accounts_close(struct accounts *accounts)
{
    if (!accounts->answers)
        return;
    const struct ends ends = {accounts->questions, event_get_fd(accounts->answers)};
    free_events(accounts);
    close_ends(ends);
}
