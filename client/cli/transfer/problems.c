#include "client/cli/transfer/problems.h"

#include <inttypes.h>

void problems_note(struct problems *problems, uint64_t line, enum status status,
                   const char *message)
{
    if (problems->status == STATUS_DONE)
        problems->status = status;
    size_t place = 0;
    while (place < problems->count && problems->first[place].line < line)
        place++;
    struct problem *problem = &problems->first[place];
    if (place < problems->count && problem->line == line)
        return;
    memmove(problem + 1, problem, (problems->count - place) * sizeof *problem);
    problem->line = line;
    fault_set(&problem->fault, FAULT_INVALID_PARAMS, NULL, "%s", message);
    if (problems->count < PROBLEMS_SHOWN)
        problems->count++;
    else
        problems->has_more = true;
}

void problems_print(const struct problems *problems)
{
    for (size_t i = 0; i < problems->count; i++)
        complain("line %" PRIu64 ": %s", problems->first[i].line, problems->first[i].fault.message);
    if (problems->has_more)
        complain("stopped there, with more bad lines to come");
}
