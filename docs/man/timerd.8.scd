timerd(8) "timerd" "System Manager's Manual"

# NAME

timerd - keep named timers for other programs

# SYNOPSIS

*timerd* [_OPTION_]...

# DESCRIPTION

*timerd* keeps timers that programs set by name over a Unix socket, and tells
them when each fires. Unless set otherwise, a timer is on disk before it is
confirmed.

Clients are *timerctl*(1), *libtimerd*(3), or anything that can write a line of
JSON-RPC 2.0. The daemon keeps each user's timers apart by uid, and refuses
users whom its user namespace does not map. It never runs a command; *timerctl
runner* does.

It stays in the foreground and logs to standard error. It needs no options, and
no privilege but *CAP_WAKE_ALARM* to wake the machine. It replaces a stale
socket, but refuses a live one, any other file, or a state folder in use.

# OPTIONS

*--socket* _PATH_
	Listen here.

*--socket-mode* _MODE_
	The socket's permissions, in octal. The default is 0600, or 0666 for root's
	default socket, or 0660 with *--shared*.

*--shared*
	Give all who can open the socket one namespace, as for containers that mount
	it. Any of them can set a command, so a runner joins only with *--shared*.
	That namespace is root's, so use a state folder of its own.

*--state-dir* _DIR_
	Keep durable timers in this folder, which is created if need be.

*--spin* _DURATION_
	Wake this long before each deadline and poll, which trades CPU time for
	punctuality. At most 1s; about 200us is enough. Off by default.

*--max-memory* _SIZE_
	The memory that one namespace may hold. The default is 2G. _SIZE_ is bytes,
	or takes a binary *K*, *M* or *G*.

	Skips and occurrences that are due are kept even at this limit, so a namespace
	can pass it. So that its export can be imported again, an import may go over by
	a sixteenth, plus each timer's first skip and first due occurrence.

*--max-total-memory* _SIZE_
	The memory that all namespaces together may hold. The default is half of
	RAM, or half of the cgroup's limit if that is less.

	Resident memory can exceed this by at most a tenth, plus 48 MiB, plus 128 KiB
	for each connection that does not read.

*--max-connections* _N_
	The connections that one uid may have open. The default is 4096.

*--fake-time* _INSTANT_
	Start at this time, for testing other programs.

*--log-level* _LEVEL_
	*error*, *warning*, *notice*, *info* (the default) or *debug*.

*-h*, *--help*, *--version*
	Print a summary, or the version.

# FAKE TIME

With *--fake-time*, all clocks stand still until root or the daemon's own user
runs *timerctl advance*. Time then passes through each deadline in order, so
nothing is late.

When a worker has a job, time waits up to 5 real seconds for its answer. Each
attempt is waited for only once. An advance does not wait for the jobs that come
due at its very last instant, so go a second past the one that you are testing.

Take jobs on one connection, and advance on another, because a connection cannot
answer while it waits for its own advance. If its job's lease would run out on
the way, time stops there, and the advance fails as *busy*.

*--fake-time* needs *--socket* and *--state-dir*. A store that was made under fake
time cannot be used under real time, or the other way round. Changes are not
synced, so a power cut can lose some.

A restart counts as a reboot, and goes on from _INSTANT_ or the stored
time, whichever is later.

# ACCOUNTS

A user's namespace records the name of its account. The daemon looks that name
up again when it starts, when the user connects, and when root lists all users'
timers. If the uid now has another name, the timers are held: none fires, and
only root can see or change them. Root then runs one of these:

	timerctl --namespace user:NAME release              # the account was only renamed++
timerctl --namespace user:NAME release --discard    # it is someone else's now

After a release, what came due meanwhile follows each timer's *missed* policy.
A lookup that fails, or takes over 2 seconds, changes nothing. Root's and the
daemon's own namespaces, and those of groups, are never held.

# LOG

At *info*, each change that a client makes to a timer with a history, as
commands have, is logged with the client's uid and pid:

	uid 1000, pid 4242: paused "backup", by timer.pause

A namespace logs at most 1,000 of these in 30 seconds.

# SYSTEMD

The daemon accepts socket activation, reports when it is ready, and feeds the
watchdog. *timerd.socket* and *timerd.service* run one for the whole system or,
with *systemctl --user*, for one user.

# SIGNALS

*SIGTERM*, *SIGINT*
	Save what is unsaved, send what is queued, and exit.

*SIGHUP*
	Read the time zones again, and go on.

# EXIT STATUS

*0*
	It was told to stop, and everything was saved.

*1*
	It could not start or go on, or stopped with changes that it could not save.

*2*
	The options were wrong.

# ENVIRONMENT

*STATE_DIRECTORY*
	The default state folder, as systemd sets it.

*TZDIR*
	The time zone files. The default is _/usr/share/zoneinfo_.

*TIMERD_LOCALTIME*
	The file that holds the machine's zone. The default is _/etc/localtime_.
	Changes to zone files are picked up without a restart.
	Zones under _right/_ count leap seconds, and are refused.

# FILES

_/run/timerd/timerd.sock_, _/var/lib/timerd/_
	The default socket and state folder of root and of the system unit.

_$XDG_RUNTIME_DIR/timerd.sock_, _$XDG_STATE_HOME/timerd/_
	The same for another user. *XDG_STATE_HOME* defaults to _~/.local/state_.

_timerd.db_
	The SQLite database in the state folder. If it is damaged, or from a newer
	version, the daemon refuses to start and leaves it untouched.

_/etc/group_
	Root and the members of *timerd-wake* may set timers that wake the machine.

# SEE ALSO

*timerctl*(1), *libtimerd*(3), *timerd-fleet*(8), _operations.md_
