/* For a forked process that does not exec, and so must close what it inherited by itself. */
#pragma once

#include <stddef.h>

/* Closes all but those in `kept`, which it sorts. A negative one is ignored. */
void descriptors_keep_only(int *kept, size_t count);
