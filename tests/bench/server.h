/* The trial's one server: its process, and what the kernel knows of it. */
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include "tests/bench/link.h"
#include "tests/bench/trial.h"

/* Names in the trial's folder. */
#define SERVER_SOCKET "socket"
#define SERVER_LOG "log"

/* Forks a child that is killed when this process ends, however it ends. */
pid_t fork_bound(void);

/* Raises the limit on open files, for this process and for a server started after it. */
void server_allow_connections(size_t count);

/* Starts the trial's system, and gives a connection as soon as it accepts one. */
struct link *server_start(const struct trial *trial);

struct link *server_connect(void);
struct sockaddr_un server_address(void);

/* Replaces this process with a program; `arguments` ends with NULL. */
_Noreturn void server_exec(const char *const *arguments);

/* Asks the server to stop, and fails unless it does so cleanly. */
void server_stop(void);

nanos server_cpu(void);
nanos server_user_cpu(void);
double server_resident_bytes(void);

/* What it has given the disk to write, in whole pages. */
double server_written_bytes(void);

/* How often any of its threads has left a CPU. */
double server_switches(void);
