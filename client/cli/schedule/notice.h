/* A notice is a problem that timerctl leaves for `check` to report: a timer whose job waits in this
 * queue, which has no worker, with the payload {problem, messages}. */
#pragma once

#define NOTICE_QUEUE "timerd-notices"
