/* Puts a real store under the core's test driver, so that scripts (script.h) run against it on
 * injected time. Use these in place of the script's own "save", "down" and "reboot". */
#pragma once

#include "daemon/store/store.h"
#include "proto/buffer.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/unit/core/driver/script.h"

#define EXPECT_WITHIN(text, part) ck_assert_msg(strstr(text, part), "no \"%s\" in: %s", part, text)

struct rig {
    struct store *store; /* NULL while it is closed */
    const char *folder;
    const char *zone_folder;
    bool is_fake_time;
    struct fault fault; /* of the latest refusal to open */
    char log[4096];
};

extern struct rig rig;

/* A machine that has been up for an hour, with a sound disk (faulty_disk.h) and no store. */
void rig_prepare(void);

/* These two, rig_crash and rig_sql are in rig_backend.c. The first makes way for a new store. */
void rig_prepare_backend(void);
void rig_choose_backend(struct store_options *options);

bool rig_try_open(void);
void rig_open(void);

/* rig_prepare and rig_open. */
void rig_start(void);

/* Gives what store_close gave. */
bool rig_try_close(void);
void rig_close(void);

/* Stops with only what has been committed, as SIGKILL would. The store is then in a new folder. */
void rig_crash(void);

/* Hands all that is unsaved to the writer, and gives its ticket. */
uint64_t rig_submit(void);

/* Waits for the writer's next news, and collects it. */
void rig_collect(void);

void rig_await(uint64_t ticket);
void rig_save(void);

/* Sets `count` timers called PREFIX0 and so on, far more quickly than a script would. */
void rig_fill(const char *prefix, size_t count, struct text payload);

const char *rig_path(const char *name);
size_t rig_size_of(const char *name);

/* Runs SQL on the store's file, making it if need be. Gives the last row's first value, or "". */
const char *rig_sql(const char *sql);
