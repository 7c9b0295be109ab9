/* timerctl release */
#include "client/cli/command.h"

static enum status perform_release(const struct invocation *invocation, struct link *link)
{
    const bool discards = flag_value(invocation, "discard");
    if (!link->choice.namespace)
        return MISUSED(invocation, "say whose timers, with --namespace user:NAME");
    struct text result;
    TRY(link_request(link, "namespace.release", OBJECT(BOOLEAN("discard", discards)), &result));
    link_say(link, "%s %s of %s", discards ? "Discarded" : "Released",
             describe_count(result, "count", "timer").text, link_namespace(link).text);
    return STATUS_DONE;
}

const struct command release_command = {
    .name = "release",
    .usage = "--namespace user:NAME [--discard]",
    .summary = "For root: settle timers whose uid now has another name",
    .details = WORDS(
        "Such timers are held, so that a new account never runs or sees those of a deleted one.",
        "Release them if the account was only renamed."),
    .examples = WORDS("timerctl release --namespace user:robert",
                      "timerctl release --namespace user:eve --discard"),
    .flags = FLAGS(FLAG("discard", NULL, "cancel them instead")),
    .perform = perform_release,
};
