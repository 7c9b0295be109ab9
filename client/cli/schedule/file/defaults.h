/* Which of a schedule file's defaults a timer takes. */
#pragma once

#include "client/cli/schedule/file/definition.h"

/* The timer's own settings, after those defaults that can apply to it. Free them. */
struct settings defaults_apply(const struct definition *defaults, const struct definition *timer);
