/* timerctl call */
#include "client/cli/command.h"

static enum status perform_call(const struct invocation *invocation, struct link *link)
{
    const char *params = invocation->arguments[1];
    struct phrase why;
    if (params && !json_text_is_valid(text_of(params), &why))
        return MISUSED(invocation, "the params are not JSON: %s", why.text);
    struct text result;
    TRY(link_call(link, invocation->arguments[0], params, &result));
    print_text(result);
    return STATUS_DONE;
}

const struct command call_command = {
    .name = "call",
    .usage = "METHOD [JSON]",
    .summary = "Make any request of the protocol, and print its result",
    .examples = WORDS("timerctl call daemon.info",
                      "timerctl call timer.set '{\"name\": \"tea\", \"after\": \"3m\"}'"),
    ARGUMENTS(1, 2, VALUE_METHOD),
    .perform = perform_call,
};
