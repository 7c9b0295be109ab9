timerctl(1) "timerd" "General Commands Manual"

# NAME

timerctl - set, watch and run the timers that timerd keeps

# SYNOPSIS

*timerctl* _COMMAND_ [_ARGUMENT_]... [_OPTION_]...

# DESCRIPTION

*timerctl* is the command line of *timerd*(8). Options may stand before or after
the command, as *--option* _VALUE_ or *--option*=_VALUE_. Each command's
*--help* has examples.

It uses the daemon that *--socket*, *--system* or *--user* names; else the one
at *TIMERD_SOCKET*; else, unless run by root, the user's own if its socket
exists; else the system's. *wait*, *watch*, *work*, *runner*, *top* and
*get --follow* carry on through a restart of the daemon.

# VALUES

_NAME_
	1 to 255 bytes of UTF-8, with no control character or \*, and no / at either
	end. What comes before the first / is the timer's _GROUP_.

_PATTERN_
	A name in which \* stands for any run of characters, / included. Quote it.

_DURATION_
	90 (seconds), 1.5s, 250ms, 1h30m, "2 days", 01:30:00 or PT5M. The units are
	us, ms, s, m, h, d and w, or their longer names.

_TIME_
	14:30 or 9am (the next such time), "tomorrow 7:00", "mon 9:00",
	"2030-01-31 12:00", RFC 3339, or Unix seconds. *--since* looks back instead,
	and also takes a duration.

# OPTIONS

*--json*
	Print the daemon's JSON, one value a line. Scripts should read this: the
	usual output is for people.

*--socket* _PATH_, *--system*, *--user*
	Use the daemon at this socket, the system's, or your own.

*--namespace* user:_NAME_|group:_NAME_
	Use the timers that a Unix group of yours shares or, as root, anyone's.

*-h*, *--help*, *--version*
	Print help or the version.

# SETTING TIMERS

*set* _NAME_ [_DURATION_] [_OPTION_]... [*--* _COMMAND_ [_ARG_]...]
	Set a timer, replacing any of that name. With a command, *runner* runs it in
	the current folder at each firing.

	*--after* _DURATION_, *--at* _TIME_
		When it first fires. A past _TIME_ is refused without *--missed*, or
		*--if-exists* keep or ensure.

	*--every* _DURATION_
		Repeat with this period, without drift.

	*--cron* _EXPRESSION_, *--calendar* _EXPRESSION_
		Fire by a schedule as in *crontab*(5), or as in OnCalendar= of
		*systemd.time*(7).

	*--tz* _ZONE_
		The zone of the times given. The default is *TZ*, or the machine's.

	*--times* _N_, *--until* _TIME_
		Stop after this many occurrences, or at this time.

	*--clock* _CLOCK_
		boottime (the default) counts suspend and downtime, and monotonic does
		not. realtime, implied by a date or a calendar, follows the wall clock.
		Any other name is a clock from *clock create*.

	*--missed* coalesce|all|skip, *--grace* _DURATION_
		For occurrences reached late: one firing for them all (the default), one
		for each, or none for those later than the grace (1s).

	*--jitter* _DURATION_
		Put each firing off by a random part of this.

	*--priority* _N_
		From -128 to 127. Of firings due together, the lower goes first.

	*--paused*
		Start paused.

	*--payload* _TEXT_, *--payload-json* _JSON_
		Send this string, or this JSON value, with every firing.

	*--if-exists* replace|update|keep|ensure|error
		If the name is taken: start anew (the default); change only the period
		and payload; change nothing; replace it only if it differs; or exit 6.

	*--lifetime* durable|memory|connection
		Keep it across reboots (the default), until the daemon stops, or until
		this *timerctl* exits.

	*--retain* _DURATION_
		Keep it this long once it is done. With a command, the default is 7d.

	*--queue* _QUEUE_
		Make each firing a job, which waits until a worker has done it.

	*--lease* _DURATION_, *--attempts* _N_, *--backoff* _DURATION_
		How long a silent worker keeps a job (30s); how often it is tried (25, or
		1 with a command; 0 for no limit); and the wait before the second try
		(1s), which doubles up to an hour.

	*--name* _NAME_
		Give a name that starts with a dash.

	*--wait*, *--timeout* _DURATION_
		Also wait, as *wait* does.

	*--env* _KEY_=_VALUE_, *--chdir* _DIR_, *--kill-after* _DURATION_
		The command's added environment (repeatable), folder and time limit.

# CHANGING TIMERS

With *--id*, a timer that has another id counts as absent.

*cancel* _NAME_|_PATTERN_... [*--id* _N_]
	Remove timers. Cancelling what is absent succeeds.

*pause* _NAME_|_PATTERN_... [*--id* _N_]
	Pause timers, keeping the time that remains. One on realtime keeps its dates.

*resume* _NAME_|_PATTERN_... [*--id* _N_]
	Let paused timers go on.

*toggle* _NAME_ [*--id* _N_]
	Pause a timer, or resume it if it is paused.

*restart* _NAME_ [*--id* _N_]
	Start the countdown again. Not on realtime.

*shift* _NAME_ [+|-]_DURATION_ [*--id* _N_]
	Move the next firing. Later periods follow it; later calendar dates do not.

*trigger* _NAME_ [*--id* _N_]
	Fire now. A one-shot ends, a schedule does not move, and a failed job starts
	again.

# LOOKING AND WAITING

*get* _NAME_ [*--id* _N_] [_OPTION_]...
	Show a timer, and how its last run went.

	*--format* _TEMPLATE_
		Print one line. {remaining} and {elapsed} are M:SS or H:MM:SS, and
		{remaining:s} and {elapsed:s} are whole seconds. Any other field of the
		timer works too, such as {name}, {state} and {payload}. Other braces are
		plain text, and {{name}} gives {name}.

	*--follow*
		Print a line whenever the text changes, and outlive the timer.

	*--absent* _TEXT_
		Print this, and succeed, while there is no such timer.

*list* [_PATTERN_] [*--state* _STATE_] [*--queue* _QUEUE_]
	List timers, soonest first. _STATE_ is running, paused, waiting (for its job),
	failed or done.

*top* [_PATTERN_]
	Show the soonest timers counting down, with failed jobs, recent firings and
	lateness. It holds the soonest 1000 at most; filter to reach others. Keys:

	*Up*, *Down*, *k*, *j*, *PgUp*, *PgDn*, *Home*, *End*
		Choose a timer.

	*/*, *f*, *Esc*
		Filter by part of a name, or by a pattern; show only timers that have
		failed for good; show all again.

	*Space*, *p*
		Pause or resume.

	*+*, *-*, *s*
		Shift by a minute, or by a duration that you type.

	*t*, *c*
		Trigger or cancel, after asking.

	*?*, *q*
		Show the keys; quit.

*wait* _NAME_ [*--timeout* _DURATION_] [*--id* _N_]
	Wait until the timer next fires, through pauses and replacement, with a
	countdown bar on a terminal. If its last firing was under 5 s ago and none is
	left, succeed at once.

*watch* [_PATTERN_]... [_OPTION_]... [*--* _COMMAND_ [_ARG_]...]
	Print each firing, or run the command for it, one at a time. For work that
	must never be lost, use a queue.

	*--changes*
		Also print when timers are set, paused, cancelled and so on.

	*--since* _TIME_
		Start with the remembered firings from then.

	*--count* _N_
		Stop after this many events.

	*--kill-after* _DURATION_
		The command's time limit.

*log* [_PATTERN_] [*--since* _TIME_]
	Show the firings that the daemon remembers: up to 10,000, until it stops.

*preview* _EXPRESSION_ [*--tz* _ZONE_] [*--count* _N_] [*--from* _TIME_]
	Show the next dates (5) of a cron or calendar expression.

# JOBS

*work* _QUEUE_ [*--jobs* _N_] [*--kill-after* _DURATION_] *--* _COMMAND_ [_ARG_]...
	Run the command for each job, _N_ (1) at once, and keep its lease alive. Exit
	status 0 acknowledges the job; any other has it retried. The status and the
	end of the output are kept for *get*. SIGTERM lets running commands finish.

*runner* [*--jobs* _N_]
	Run the commands given to *set*, _N_ (64) at once. It serves the queue "run"
	of your own namespace, and only for a daemon that root or you run.

*queue list*
	List queues, with their jobs and workers.

A command runs with no shell, in its own process group, reading _/dev/null_.
*--kill-after* sends it SIGTERM, and SIGKILL 10 s later. It gets the environment
of the *timerctl* that runs it, and:

*TIMERD_NAME*, *TIMERD_ID*
	The timer.

*TIMERD_SEQ*, *TIMERD_COUNT*
	Its occurrences so far, and how many of them this firing stands for.

*TIMERD_DUE*
	When it was due, in seconds.

*TIMERD_PAYLOAD*
	A string as it is, and any other value as JSON.

*TIMERD_ATTEMPT*
	For a job, which try this is, from 1.

# GROUPS AND CLOCKS

*group pause* _GROUP_ [*--lifetime* _LIFETIME_]
	Hold all timers of the group, later ones too.

*group resume* _GROUP_
	Let them go on, but for those that are paused themselves.

*group delete* _GROUP_
	Cancel them, and clear the group's pause.

*group list*
	List groups.

*clock create* _NAME_ [*--manual*] [*--scale* _FACTOR_] [*--paused*] [*--lifetime* _LIFETIME_]
	Make a clock that starts at 0 and runs _FACTOR_ (0.001 to 1000) times as fast
	as real time or, if manual, only when ticked.

*clock pause* _NAME_
	Stop a clock, and so all timers on it.

*clock resume* _NAME_
	Let it go on.

*clock scale* _NAME_ _FACTOR_
	Change its speed.

*clock tick* _NAME_ _DURATION_ [*--frame* _N_]
	Advance a manual clock, firing what comes due. A frame that is not above the
	last one does nothing.

*clock get* _NAME_
	Show a clock.

*clock list*
	List clocks, the kernel's too.

*clock delete* _NAME_
	Remove a clock and cancel its timers.

# THE DAEMON

*status* [*--prometheus*]
	Show its health and figures, or print them as Prometheus metrics.

*export* [_PATTERN_]
	Print what is left of each timer's schedule, as a line of JSON. Ids, counts of
	firings and your own clocks are not carried.

*import* [_FILE_] [*--allow-commands*]
	Set the timers in such a file, or in standard input. If any line is bad, it
	is named and nothing is set. Timers that run commands need the option.

*call* _METHOD_ [_JSON_]
	Make any request of the protocol, and print its result.

# EXIT STATUS

*0*
	Done.

*1*
	Refused.

*2*
	Wrong usage.

*3*
	No such timer.

*4*
	Cancelled or expired while waiting.

*5*
	No daemon.

*6*
	The name is taken.

*7*
	Done, but not yet saved: the disk is failing.

*124*
	Timed out.

# ENVIRONMENT

*TIMERD_SOCKET*
	The daemon's socket.

*XDG_RUNTIME_DIR*
	Holds _timerd.sock_, the socket of your own daemon.

*TZ*
	The zone in which times are read and shown.

*NO_COLOR*
	If not empty, turns colour off.

# EXAMPLES

```
timerctl set tea 3m --wait && echo 'Tea is ready'
timerctl set backup --cron '0 3 * * *' -- ./backup.sh
timerctl get backup
timerctl pause 'reports/*'
```

# SEE ALSO

*timerd*(8), *libtimerd*(3)

_recipes.md_, _timers.md_, _jobs.md_ and _calendars.md_ in timerd's documentation.
