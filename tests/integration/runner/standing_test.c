/* Under systemd, a barred account runs nothing. The runner has account files and PAM rules of the
 * test's own, in a mount namespace. */
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

#include "tests/integration/runner/helpers.h"

#define PERSON "ann:x:4242:4242::/:/bin/sh\n"
#define SERVICE "ann:x:4242:4242::/:/bin/false\n"
#define CURRENT "ann:*:20000:0:99999:7:::\n"
/* As Debian has them. */
#define UNIX_RULES                                                                                 \
    "account [success=1 new_authtok_reqd=done default=ignore] pam_unix.so\n"                       \
    "account requisite pam_deny.so\naccount required pam_permit.so\n"
#define DIRECTORY_SAYS(answer) UNIX_RULES "account required pam_debug.so acct=" answer "\n"

static const struct {
    const char *passwd;
    const char *shadow;
    const char *rules;
    const char *refusal; /* NULL if the command runs */
} cases[] = {
    {PERSON, CURRENT, UNIX_RULES, NULL},
    {PERSON, "ann:*:20000:0:99999:7::1:\n", UNIX_RULES, "ann has expired"},
    {PERSON, "ann:*:20000:0:99999:7::99999:\n", UNIX_RULES, NULL},
    {PERSON, "ann:*:1:0:1:7:::\n", UNIX_RULES, NULL}, /* the password must be changed */
    {PERSON, "", UNIX_RULES, NULL},                   /* a failed lookup */
    {PERSON, CURRENT, DIRECTORY_SAYS("acct_expired"), "ann has expired"},
    {PERSON, CURRENT, DIRECTORY_SAYS("perm_denied"), "PAM denies ann"},
    {SERVICE, CURRENT, DIRECTORY_SAYS("perm_denied"), NULL},
    {PERSON, CURRENT, DIRECTORY_SAYS("authinfo_unavail"), NULL},
    {"", "", UNIX_RULES, "ann has been deleted"},
    {"bob:x:4242:4242::/:/bin/sh\n", "", UNIX_RULES, "now belongs to bob"},
};

static const struct identity ann = {.uid = 4242, .gid = 4242};
static const char *folder;

/* The file keeps its inode, which is what is mounted. */
static void overwrite(const char *name, const char *text)
{
    FILE *file = fopen(test_format("%s/%s", folder, name), "we");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
}

static bool mount_own_files(void)
{
    bool is_mounted =
        unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
    for (const char *const *name = ARGS("passwd", "shadow", "nsswitch.conf"); *name; name++)
        is_mounted = is_mounted && mount(test_format("%s/%s", folder, *name),
                                         test_format("/etc/%s", *name), NULL, MS_BIND, NULL) == 0;
    return is_mounted && mount(folder, "/etc/pam.d", NULL, MS_BIND, NULL) == 0;
}

TEST(only_a_clear_no_stops_an_accounts_commands)
{
    struct daemon *daemon;
    serve(&daemon);
    struct client *client = client_connect_as(daemon, ann);
    folder = test_folder();
    overwrite("passwd", PERSON);
    overwrite("shadow", CURRENT);
    overwrite("nsswitch.conf", "passwd: files\nshadow: files\n");
    if (!mount_own_files())
        test_skip("this process may not make a mount namespace");
    struct process *runner = start_runner(
        client,
        &(struct process_options){.as = &ann, .folder = "/", .env = ARGS("INVOCATION_ID=1")}, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        overwrite("passwd", cases[i].passwd);
        overwrite("shadow", cases[i].shadow);
        overwrite("systemd-user", cases[i].rules);
        json_t *run = run_payload(client, "{'argv':['echo','ran']}");
        expect_json(run, "{'result':{'exit':%d}}", cases[i].refusal ? 126 : 0);
        expect_text(string_at(run, "result.output"), cases[i].refusal ? cases[i].refusal : "ran");
    }
    stop_runner(runner);
}
