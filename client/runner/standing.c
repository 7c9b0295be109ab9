/* PAM is asked, since it knows local accounts and a directory's alike. Only a clear no stops a
 * command: a directory may be unreachable for a while, and a password that is due for a change is
 * no reason to miss a backup. */
#include "client/runner/standing.h"

#include <errno.h>
#include <locale.h>
#include <security/pam_appl.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/common/output.h"
#include "client/enabler/account.h"

/* Whether the account may have services with no login. Every machine with systemd has rules for
 * this, and directories admit it by default, where they would refuse a name of our own. */
#define PAM_SERVICE_NAME "systemd-user"

/* Debian's rules turn each of pam_unix's failures into one status, so only its words tell. */
static int hear_messages(int count, const struct pam_message **messages,
                         struct pam_response **responses, void *has_expired)
{
    for (int i = 0; i < count; i++)
        *(bool *)has_expired |= strstr(messages[i]->msg, "account has expired") != NULL;
    *responses = NULL;
    return PAM_CONV_ERR;
}

static int ask_pam(const char *account)
{
    bool has_expired = false;
    const struct pam_conv conversation = {hear_messages, &has_expired};
    pam_handle_t *pam;
    setlocale(LC_MESSAGES, "C");
    if (pam_start(PAM_SERVICE_NAME, account, &conversation, &pam) != PAM_SUCCESS)
        return PAM_ABORT;
    const int status = pam_acct_mgmt(pam, 0);
    pam_end(pam, status);
    return status != PAM_SUCCESS && has_expired ? PAM_ACCT_EXPIRED : status;
}

bool standing_is_good(const char *account)
{
    errno = 0;
    const struct passwd *user = getpwuid(geteuid());
    if (!user && errno == 0)
        return FAIL(false, "the account %s has been deleted, so its commands do not run", account);
    if (user && strcmp(user->pw_name, account) != 0)
        return FAIL(false, "the uid of %s now belongs to %s, so its commands do not run", account,
                    user->pw_name);
    /* Rules that admit only certain people are not meant for a service's account. */
    const bool is_person = user && account_is_for_login(user);
    const int status = ask_pam(account);
    if (status == PAM_ACCT_EXPIRED)
        return FAIL(false, "the account %s has expired, so its commands do not run", account);
    if (status == PAM_PERM_DENIED && is_person)
        return FAIL(false,
                    "PAM denies %s the service " PAM_SERVICE_NAME ", so its commands do not run",
                    account);
    return true;
}
