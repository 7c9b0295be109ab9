#include "daemon/store/thread.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_setname_np(*thread, name);
    errno = error;
    return !error;
}

bool thread_pause(int stop, nanos time)
{
    return poll(&(struct pollfd){stop, POLLIN, 0}, 1, (int)(time / MILLISECOND)) <= 0;
}

int thread_new_signal(void)
{
    return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}
