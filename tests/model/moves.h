/* The random moves. Each acts on both schedulers, and compares them. */
#pragma once

#include "tests/model/lockstep.h"

/* setting.c: a timer's params. */
void move_set(void);
void move_edit(void);

/* requests.c: the other requests on a timer or a clock that take effect at once. */
void move_control(void);
void move_create_clock(void);
void move_pace_clock(void);

/* workers.c: taking jobs, answering them and steering them. */
void move_take(void);
void move_report(void);
void move_abort(void);
void move_retry(void);
void move_steer_queue(void);

/* slices.c: those that take many steps, with other moves in between. */
void move_begin_sweep(void);
void move_begin_tick(void);
void move_slice(void);
void move_cut_tick_short(void);
void finish_slices(void);

/* machine.c: what happens to the daemon. */
void move_work(void);
void move_rest(void);
void move_time(void);
void move_sleep(void);
void move_wall(void);
void move_save(void);
void move_restart(void);
void move_close(void);

/* transfer.c */
void move_transfer(void);

/* What the wall clock reads, or would if it had not been set to 1970. */
nanos plausible_wall(void);
void machine_start(void);
void boot_after(nanos downtime);

/* The clock of this number, if it is an own one; `answer` is the core's on changing it. */
struct clock *find_own_clock(int number, enum answer *answer);
