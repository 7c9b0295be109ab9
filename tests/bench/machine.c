#include "tests/bench/machine.h"

#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/server.h"

#define VERSION_SECONDS 10

static const char *stream_value(FILE *stream, const char *key)
{
    static char line[1024];
    const char *value = "";
    while (stream && fgets(line, sizeof line, stream)) {
        if (strncmp(line, key, strlen(key)) == 0) {
            line[strcspn(line, "\n")] = '\0';
            value = line + strlen(key);
            value += strspn(value, " \t:");
            break;
        }
    }
    if (stream)
        fclose(stream);
    return value;
}

const char *file_value(const char *path, const char *key)
{
    return stream_value(fopen(path, "re"), key);
}

/* Prints the first number in what a program says of its version. */
static void print_version(const char *name, const char *program, const char *flag)
{
    int ends[2];
    must(pipe(ends) == 0, "pipe");
    const pid_t child = fork_bound();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        alarm(VERSION_SECONDS);
        server_exec((const char *[]){program, flag, NULL});
    }
    close(ends[1]);
    const char *version = strpbrk(stream_value(fdopen(ends[0], "r"), ""), "0123456789");
    waitpid(child, NULL, 0);
    if (!version)
        version = "(unknown)";
    printf("%s %.*s", name, (int)strcspn(version, " "), version);
}

static const char *file_system(const char *path)
{
    struct statfs status;
    must(statfs(path, &status) == 0, path);
    switch (status.f_type) {
    case EXT4_SUPER_MAGIC:
        return "ext4";
    case XFS_SUPER_MAGIC:
        return "XFS";
    case BTRFS_SUPER_MAGIC:
        return "Btrfs";
    case OVERLAYFS_SUPER_MAGIC:
        return "overlayfs";
    case TMPFS_MAGIC:
        return "tmpfs, **which is no disk: set TMPDIR for true durable figures**";
    default:
        return "a file system of another kind";
    }
}

void machine_describe(void)
{
    struct utsname kernel;
    must(uname(&kernel) == 0, "uname");
    const char *disk = file_system(settings.parent);
    const char *model = file_value("/proc/cpuinfo", "model name");
    printf("- Hardware: %s, %ld cores", *model ? model : kernel.machine,
           sysconf(_SC_NPROCESSORS_ONLN));
    printf(", %.0f GiB", strtod(file_value("/proc/meminfo", "MemTotal"), NULL) / (1024 * 1024));
    if (strstr(file_value("/proc/cpuinfo", "flags"), "hypervisor"))
        printf(", a virtual machine");
    printf("\n- System: Linux %s, state on %s; load average %.2f at the start\n- Programs: ",
           kernel.release, disk, strtod(file_value("/proc/loadavg", ""), NULL));
    print_version("timerd", settings.timerd_path, "--version");
    if (!settings.alone) {
        print_version(", Redis", "redis-server", "--version");
        print_version(", beanstalkd", "beanstalkd", "-v");
    }
    printf("; `--spin` is %s where it is used\n", settings.spin);
}
