/* The build under test, installed. */
#pragma once

/* A value that the build passes in the environment: MESON, BINDIR or LIBDIR. */
const char *build_setting(const char *name);

/* Runs `meson install` into a new folder, and returns that folder. */
const char *install_copy(void);
