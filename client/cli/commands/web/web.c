/* timerctl web */
#include "client/cli/command.h"
#include "client/cli/commands/web/proxy.h"

static enum status perform_web(const struct invocation *invocation, struct link *link)
{
    const char *address = flag_value(invocation, "listen");
    struct proxy proxy = {.link = link,
                          .is_read_only = flag_value(invocation, "read-only") != NULL};
    struct listener listener;
    enum status status = listener_open(&listener, address ? address : "127.0.0.1:0");
    if (status == STATUS_DONE)
        status = link_connect(link);
    if (status == STATUS_DONE)
        status = server_run(&listener, proxy_api(&proxy), link->json);
    proxy_end(&proxy);
    listener_close(&listener);
    return status;
}

const struct command web_command = {
    .name = "web",
    .usage = "[--listen 127.0.0.1:PORT | SOCKET] [--read-only]",
    .summary = "Serve a page with the problems, a timeline, runs and queues",
    .details = WORDS(
        "It prints the page's URL, whose token lets a browser act with your rights, and serves",
        "until Ctrl-C. From another machine, reach it through 'ssh -L 8400:127.0.0.1:8400 HOST'."),
    .examples = WORDS("timerctl web", "timerctl web --listen 127.0.0.1:8400 --read-only"),
    .flags = FLAGS(FLAG("listen", "ADDRESS",
                        "a loopback address and port, or a socket's path; by default a free port"),
                   FLAG("read-only", NULL, "refuse every change")),
    .perform = perform_web,
};
