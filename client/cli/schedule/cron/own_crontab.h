/* The caller's crontab, through the crontab program, and the marks that adopt leaves in it.
 *
 * An adopted line stays, as a comment that names its timer:
 *
 *     #timerd backup-3fa2c1# 0 3 * * * backup.sh */
#pragma once

#include <jansson.h>

#include "client/common/output.h"

/* Each complains of a failure. */
bool own_crontab_read(struct buffer *text);
bool own_crontab_install(struct text text);

/* Appends the crontab with a mark for each key of `lines`, whose values are rising line numbers. */
void own_crontab_mark(struct buffer *out, struct text crontab, json_t *lines);

/* Appends the crontab without the marks of the keys of `wanted`. Each name that it finds becomes a
 * key of `unmarked` or of `others`. */
void own_crontab_unmark(struct buffer *out, struct text crontab, const json_t *wanted,
                        json_t *unmarked, json_t *others);
