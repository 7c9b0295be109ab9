/* Preloaded into the daemon, this fails a chosen allocation of the main thread. */
#include "tests/integration/daemon/failing_malloc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* glibc's own entry points, which dlsym could not find without allocating. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

static _Thread_local struct failure_plan *plan __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void map_plan(void)
{
    const char *path = getenv(FAILING_MALLOC_FILE);
    const int file = path ? open(path, O_RDWR) : -1;
    void *mapped = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        abort();
    close(file);
    plan = mapped;
}

static bool must_fail(void)
{
    if (!plan || plan->countdown <= 0 || atomic_fetch_sub(&plan->countdown, 1) != 1)
        return false;
    plan->failed = true;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return must_fail() ? NULL : real_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return must_fail() ? NULL : real_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return must_fail() ? NULL : real_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return must_fail() ? NULL : real_memalign(alignment, size);
}
