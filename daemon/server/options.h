/* The command line, and the defaults that come from the environment. */
#pragma once

#include <getopt.h>
#include <limits.h>
#include <sys/types.h>

#include "proto/instant.h"

struct options {
    char socket[PATH_MAX]; /* empty if systemd has passed one in */
    mode_t socket_mode;
    bool is_shared;
    char state_folder[PATH_MAX];
    const char *zone_folder;
    const char *local_zone_file;
    nanos spin;
    bool has_fake_time;
    struct instant fake_time;
    uint64_t max_memory;
    uint64_t max_total_memory;
    uint32_t max_connections;
    int log_level;
};

enum options_outcome {
    OPTIONS_READ,
    OPTIONS_ANSWERED, /* --help or --version */
    OPTIONS_WRONG,    /* and it has said why */
};

enum options_outcome options_read(struct options *options, int count, char **arguments);

/* For a program that has some of the same flags. `name` is one such as "max-memory". */
void options_set_defaults(struct options *options);
void options_complain(const char *program, const struct option *known, int problem,
                      const char *argument);
bool options_read_value(struct options *options, const char *name, const char *value,
                        struct fault *fault);
