/* timerctl: the command line of timerd. */
#include "client/cli/link/link.h"

int main(int argc, char **argv)
{
    output_start();
    struct invocation invocation;
    struct session session = {0};
    enum status status = invocation_parse(&invocation, argc, argv);
    if (status == STATUS_DONE && invocation.command) {
        status = session_start(&session, &invocation);
        if (status == STATUS_DONE)
            status = invocation.command->run(&invocation, &session);
    }
    session_end(&session);
    invocation_free(&invocation);
    progress_clear();
    /* A failure keeps its status even if nobody is left to read the output. */
    if (status == STATUS_DONE)
        output_flush();
    return (int)status;
}
