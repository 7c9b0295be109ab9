#include "client/runner/descriptors.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void close_between(int first, int end)
{
    /* The call came with Linux 5.9. */
    if (first >= end || syscall(SYS_close_range, first, end - 1, 0) == 0)
        return;
    const long limit = sysconf(_SC_OPEN_MAX);
    for (int fd = first; fd < end && fd < limit; fd++)
        close(fd);
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

void descriptors_keep_only(int *kept, size_t count)
{
    qsort(kept, count, sizeof *kept, compare);
    int first = 0;
    for (size_t i = 0; i < count; i++) {
        close_between(first, kept[i]);
        first = kept[i] < 0 ? 0 : kept[i] + 1;
    }
    close_between(first, INT_MAX);
}
