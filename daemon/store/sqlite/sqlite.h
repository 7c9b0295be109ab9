/* The back end that keeps the store in the file timerd.db, in the options' `folder`. */
#pragma once

#include "daemon/store/store.h"

extern const struct backend_calls sqlite_backend;
