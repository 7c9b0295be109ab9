/* timerctl: the command line of timerd. */
#include "client/cli/arguments.h"
#include "client/cli/command.h"
#include "client/cli/complete.h"
#include "client/common/link.h"

int main(int argc, char **argv)
{
    output_start();
    if (argc > 3 && strcmp(argv[1], "__complete") == 0) {
        complete_words(argv + 3);
        return STATUS_DONE;
    }
    struct invocation invocation;
    struct link link = {0};
    enum status status = arguments_parse(&invocation, argc, argv);
    if (status == STATUS_DONE && invocation.command) {
        status = link_start(&link, flag_link_choice(&invocation));
        if (status == STATUS_DONE)
            status = invocation.command->perform(&invocation, &link);
    }
    link_end(&link);
    arguments_free(&invocation);
    progress_clear();
    /* A failure keeps its status even if nobody is left to read the output. */
    if (status == STATUS_DONE)
        output_flush();
    return (int)status;
}
