timerd(8) "timerd" "System Manager's Manual"

# NAME

timerd - keep named timers for other programs

# SYNOPSIS

*timerd* [_OPTION_]...

# DESCRIPTION

*timerd* keeps timers that programs set by name over a Unix socket, and tells
them when each fires. A timer fires once, at a period, or by a cron or calendar
expression. Unless set otherwise it is on disk before it is confirmed, and
survives a crash or a reboot.

Clients are *timerctl*(1), *libtimerd*(3), or anything that can write a line of
JSON-RPC 2.0. The daemon keeps each user's timers apart, by the uid that the
kernel reports for the connection. It never runs a command: *timerctl runner*
and *timerctl work* do, as the user who starts them.

It stays in the foreground and logs to standard error. It needs no options and
no privileges. It replaces a stale socket, but refuses to start on a live one,
on a file that is not a socket, or on a state folder that is in use.

# OPTIONS

*--socket* _PATH_
	Listen here. See *FILES* for the default.

*--socket-mode* _MODE_
	The socket's permissions, in octal. The default is 0600, or 0666 for root's
	default socket.

*--state-dir* _DIR_
	Keep durable timers in this folder, which is created if need be.

*--spin* _DURATION_
	Wake this long before each deadline and poll, which trades CPU time for
	punctuality. At most 1s; about 200us is enough. Off by default.

*--max-memory* _SIZE_
	The memory that one namespace may hold. The default is 2G. _SIZE_ is bytes,
	or takes a binary *K*, *M* or *G*.

*--max-total-memory* _SIZE_
	The memory that all namespaces together may hold. The default is half of
	RAM.

*--max-connections* _N_
	The connections that one uid may have open. The default is 4096.

*--log-level* _LEVEL_
	*error*, *warning*, *notice*, *info* (the default) or *debug*.

*-h*, *--help*
	Print a summary of the options.

*--version*
	Print the version.

# SYSTEMD

The daemon accepts a socket passed by socket activation, reports when it is
ready, and feeds the watchdog.

*timerd.socket*, *timerd.service*
	One daemon for the whole system or, with *systemctl --user*, one of a user's
	own.

*timerd-runner.service*
	A user unit for *timerctl runner*.

*timerd-runner@*_USER_*.service*
	A system unit that runs *timerctl runner* as _USER_.

# SIGNALS

*SIGTERM*, *SIGINT*
	Save what is unsaved, send what is queued, and exit.

# EXIT STATUS

*0*
	It was told to stop, and everything was saved.

*1*
	It could not start or go on, or stopped with changes that it could not save.

*2*
	The options were wrong.

# ENVIRONMENT

*XDG_RUNTIME_DIR*, *XDG_STATE_HOME*, *HOME*
	Where a user's socket and state go.

*STATE_DIRECTORY*
	The default state folder, as systemd sets it.

*TZDIR*
	The time zone files. The default is _/usr/share/zoneinfo_.

*TIMERD_LOCALTIME*
	The file that holds the machine's zone. The default is _/etc/localtime_.
	Changes to it and to the zone files are picked up without a restart.

# FILES

_/run/timerd/timerd.sock_, _/var/lib/timerd/_
	The socket and the state folder, when run by root or as the system unit.

_$XDG_RUNTIME_DIR/timerd.sock_, _$XDG_STATE_HOME/timerd/_
	The same for another user. *XDG_STATE_HOME* defaults to _~/.local/state_.

_timerd.db_
	The SQLite database in the state folder. If it is damaged, or from a newer
	version, the daemon refuses to start and leaves it untouched.

# EXAMPLES

Try a private daemon:

```
timerd --socket /tmp/try.sock --state-dir /tmp/try &
timerctl --socket /tmp/try.sock set tea 3m --wait
```

# SEE ALSO

*timerctl*(1), *libtimerd*(3), *systemd.socket*(5)

_operations.md_, _durability.md_ and _protocol.md_ in timerd's documentation.
