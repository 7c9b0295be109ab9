#include "daemon/server/process.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <systemd/sd-id128.h>

#include "daemon/rpc/fake_time.h"
#include "daemon/server/alarms.h"
#include "daemon/server/log.h"
#include "daemon/server/machine.h"

void process_prepare(void)
{
    /* Each of these is better met as an error from the call that caused it. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0 &&
        descriptors.rlim_cur < descriptors.rlim_max) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }

    /* Huge pages would make resident what is only reserved, and so break the memory limits. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);

#ifdef __GLIBC__
    /* Fast bins put off their tidying, and then do a million freed timers' worth in one call. */
    mallopt(M_MXFAST, 0);
    /* Mapped arrays grow without being copied; buffers stay below this, and cost no system call. */
    mallopt(M_MMAP_THRESHOLD, (int)(256 * KIB));
    mallopt(M_TRIM_THRESHOLD, (int)(2 * MIB));
    mallopt(M_TOP_PAD, (int)MIB);
#endif
}

void process_return_memory(uint64_t used, uint64_t *peak)
{
    if (used > *peak)
        *peak = used;
    if (used > *peak / 2 || *peak - used < 8 * MIB)
        return;
    *peak = used;
#ifdef __GLIBC__
    /* By itself, it returns only what lies above its last block in use. */
    malloc_trim(0);
#endif
}

bool process_fake_boot(struct core_options *options, nanos wall)
{
    sd_id128_t boot;
    errno = -sd_id128_randomize(&boot);
    if (errno != 0)
        return false;
    sd_id128_to_string(boot, options->boot.text);
    options->kernel = fake_time_at_boot(wall);
    return true;
}

/* In another time namespace the kernel's clocks start from elsewhere, as they do after a reboot. */
static void name_boot(struct boot_id *name, sd_id128_t boot)
{
    _Static_assert(sizeof name->text >= SD_ID128_STRING_MAX, "a boot id must fit");
    boot.qwords[0] ^= machine_time_namespace("");
    sd_id128_to_string(boot, name->text);
}

bool process_describe_machine(struct core_options *options)
{
    sd_id128_t boot;
    if (sd_id128_get_boot(&boot) >= 0)
        name_boot(&options->boot, boot);
    else
        log_message(LOG_WARNING, "cannot read the boot id, so each restart counts as a reboot");
    /* With no id, as in some containers, a fixed jitter depends on the timer's name alone. */
    static char machine_text[SD_ID128_STRING_MAX];
    sd_id128_t machine;
    if (sd_id128_get_machine(&machine) >= 0)
        options->machine = text_of(sd_id128_to_string(machine, machine_text));
    alarms_read_clocks(&options->kernel);
    return getrandom(&options->seed, sizeof options->seed, 0) == sizeof options->seed;
}
