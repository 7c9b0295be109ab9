/* Who may have a runner enabled, and under which unit. The guest tries the enabler itself. */
#include <string.h>

#include "client/enabler/account.h"
#include "client/enabler/unit.h"
#include "tests/support/support.h"

static bool is_for_login(uid_t uid, const char *shell)
{
    return account_is_for_login(&(struct passwd){.pw_uid = uid, .pw_shell = (char *)shell});
}

TEST(only_a_persons_account_is_for_login)
{
    ck_assert(is_for_login(50000, "/bin/sh"));
    ck_assert(is_for_login(1234567, ""));
    ck_assert(!is_for_login(0, "/bin/sh"));
    ck_assert(!is_for_login(33, "/bin/sh"));
    ck_assert(!is_for_login(61184, "/bin/sh"));
    ck_assert(!is_for_login(65534, "/bin/sh"));
    ck_assert(!is_for_login(50000, "/usr/sbin/nologin"));
    ck_assert(!is_for_login(50000, "/bin/false"));
}

TEST(cron_allow_decides_and_otherwise_cron_deny)
{
    const char *folder = test_folder();
    ck_assert_ptr_null(account_cron_refusal(folder, "al"));
    write_file(test_format("%s/cron.deny", folder), "# al\nalice\n\n  bob \r\ncarol");
    ck_assert_ptr_null(account_cron_refusal(folder, "al"));
    for (const char *const *name = ARGS("alice", "bob", "carol"); *name; name++)
        ck_assert_pstr_eq(account_cron_refusal(folder, *name), "cron.deny lists the account");
    write_file(test_format("%s/cron.allow", folder), "bob\n");
    ck_assert_ptr_null(account_cron_refusal(folder, "bob"));
    ck_assert_pstr_eq(account_cron_refusal(folder, "al"), "cron.allow does not list the account");
}

TEST(a_name_that_systemd_could_misread_gives_way_to_the_uid)
{
    static const char *const names[][2] = {
        {"bob.b-2", "bob.b-2"}, {"0", "1001"}, {"bob@example.org", "1001"}, {"a b", "1001"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const struct unit_name unit =
            unit_for(&(struct passwd){.pw_name = (char *)names[i][0], .pw_uid = 1001});
        ck_assert_str_eq(unit.text, test_format("timerd-runner@%s.service", names[i][1]));
    }
}
