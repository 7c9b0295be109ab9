timerctl(1) "timerd" "General Commands Manual"

# NAME

timerctl - set, watch and run the timers that timerd keeps

# SYNOPSIS

*timerctl* _COMMAND_ [_ARGUMENT_]... [_OPTION_]...

# DESCRIPTION

*timerctl* is the command line of *timerd*(8). Options may stand before or after
the command, as *--option* _VALUE_ or *--option*=_VALUE_. Each command's
*--help* has examples.

Unless an option names a daemon, it uses the one at *TIMERD_SOCKET*. Without
that, it uses your own if its socket exists and you are not root, and otherwise
the system's. Commands that wait or watch carry on through a restart of the
daemon.

On a terminal, tables are cut to fit its width. Piped output is never cut.
Control characters, and those that reorder a line, are escaped as in JSON. Views
for people show the names of a command's variables, but not their values.

# VALUES

_NAME_
	Up to 255 bytes of UTF-8, with no control character or \*, and no / at either
	end. What comes before the first / is the timer's _GROUP_.

_PATTERN_
	A name in which \* stands for any characters, / included. Quote it.

_DURATION_
	90 (seconds), 1.5s, 250ms, 1h30m, "2 days", 01:30:00 or PT5M. The units are
	us, ms, s, m, h, d and w, or their longer names.

_TIME_
	14:30, 9am or noon (the next such time), "tomorrow 7:00", "mon 9:00",
	"in 20 minutes", +20m, "2030-01-31 12:00", "4 Mar 2030", RFC 3339, or Unix
	seconds. *--since* looks back instead, and also takes a duration.

_TEMPLATE_
	Text with a timer's fields in braces, such as {name} or {last_run.ok}.
	{remaining} and {elapsed} read like a stopwatch, {remaining:s} and
	{elapsed:s} are seconds, and {percent} is how much of the wait is over.
	Other braces are plain text, and {{name}} gives {name}.

# OPTIONS

*--json*
	Print the daemon's JSON, one value a line. Scripts should read this.

*--socket* _PATH_
	Use the daemon at this socket.

*--system*, *--user*
	Use the system's daemon, or your own.

*--fleet* _NAME_
	Use this fleet.

*--namespace* user:_NAME_|group:_NAME_
	Use the timers that a Unix group of yours shares or, as root, anyone's.

*--id* _N_
	For commands on one timer: treat it as absent unless it has this id.

*-h*, *--help*, *--version*
	Print help or the version.

# SETTING TIMERS

*set* _NAME_ [_DURATION_] [_OPTION_]... [*--* _COMMAND_ [_ARG_]...]
	Set a timer, replacing any of that name. A runner runs its command at each
	firing, with no shell unless it is given in *--script* or *--shell*.

	These options say when it fires:

	*--after* _DURATION_, *--at* _TIME_
		Fire first after this long, or at this time. A time in the past is refused,
		unless you give *--missed*, or *--if-exists* keep or ensure.

	*--every* _DURATION_
		Repeat with this period.

	*--rest* _DURATION_
		Repeat this long after each job has ended.

	*--boot* _DURATION_
		Fire this long after each boot.

	*--cron* _EXPRESSION_, *--calendar* _EXPRESSION_
		Fire as in *crontab*(5), or as OnCalendar= in *systemd.time*(7). Either may
		be given up to 32 times. A moment that several match fires once.

	*--tz* _ZONE_
		The time zone of all the dates and times that you give.

	*--rrule* _RULE_
		Fire as this RFC 5545 recurrence says, such as
		'FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=9'. It may have the lines
		DTSTART, RRULE, RDATE and EXDATE, in one flag or in several. With no
		DTSTART it begins at *--start*, or else at the last midnight.

	*--exclude* _DAYS_
		Leave these days out of a calendar, or of *--every*: a date, a
		range such as 2027-12-24..2027-12-26, or a calendar expression with no
		time, such as '\*-12-25'. It may be given up to 1,000 times.

	*--follows* _NAME_
		Fire each time that the job of that timer succeeds, at once or *--after*
		later.

	*--start* _TIME_, *--until* _TIME_
		Fire no earlier, or no later, than this.

	*--times* _N_
		Stop after this many occurrences.

	*--clock* _CLOCK_
		boottime (the default) counts suspend and downtime, and monotonic does
		not. realtime, which a date implies, follows the wall clock. Other names
		come from *clock create*.

	*--missed* coalesce|all|skip
		What to do about occurrences that are reached late: fire once for all of
		them (the default), fire for each, or drop them.

	*--grace* _DURATION_
		How late is too late, with *--missed* skip. The default is 1s, or 5m for a
		job.

	*--jitter* _DURATION_
		Delay each firing by a random part of this.

	*--fixed-jitter*
		Use the same delay each time, worked out from the name and the machine.

	*--max-wait* _DURATION_
		However often the timer is replaced, fire within this of the first set.

	*--wake*
		Wake the machine from suspend.

	These are about its command:

	*--script* _TEXT_
		Run this with bash, so that any step that fails makes the run fail.

	*--shell* _TEXT_
		Run this with /bin/sh.

	*--chdir* _DIR_
		Start in this folder. The default is the current one.

	*--env* _KEY_=_VALUE_
		Add a variable, which is stored with the timer.

	*--env-file* _FILE_
		Read variables from this file at each run. Their values are never stored.
		Repeat it for more files; an *edit* replaces the list.

	*--stdin* _TEXT_
		Give the command this input.

	*--kill-after* _DURATION_
		Send SIGTERM after this long, and SIGKILL 10s later.

	*--only-if* _TEXT_
		Run this shell command first, and skip the run if it exits 1 to 125.

	*--ok-exit* _STATUS_
		Count this exit status as success too.

	*--nice* _N_, *--io-idle*
		Run with this niceness, or use the disks only when nothing else does.

	*--memory-max* _SIZE_
		Kill a run that needs more memory than this.

	*--on-failure* _TEXT_
		Run this with /bin/sh when the job is given up or the timer is overdue.

	*--on-recovery* _TEXT_
		Run this with /bin/sh at the first success after that.

	These are about its jobs, including those of a command:

	*--queue* _QUEUE_
		Make each firing a job for a worker of this queue.

	*--attempts* _N_
		Try each job this often. The default is 25, or 1 for a command. 0 is no
		limit.

	*--backoff* _DURATION_
		Wait this long (1s) after the first failure. The wait then doubles, up to
		an hour.

	*--retry-jitter* _DURATION_
		Delay each retry by a random part of this.

	*--lease* _DURATION_
		How long a silent worker keeps a job (30s).

	*--key* _NAME_, *--lock* _NAME_
		Two names for one option. Jobs with different keys take turns, and
		commands with the same key run one at a time.

	*--overlap* _N_
		How many of its jobs may be open at once (1).

	*--runs-on* _LABEL_
		Give its jobs only to workers with this label or host name.

	*--history* _N_
		Keep this many runs, and this many skips. A command keeps 20.

	*--max-age* _DURATION_
		It is overdue after this long with no success, even while it is paused.

	*--failure-queue* _QUEUE_
		Send this queue a report when a job is given up.

	*--alert-after* _N_
		Report or alert only once this many jobs in a row were given up.

	*--alert-every* _DURATION_
		While it goes on failing, report or alert at most this often.

	*--alert-recovery*
		Also report the first success afterwards.

	The rest apply to any timer:

	*--if-exists* replace|keep|throttle|ensure|update|error
		What to do if the name is taken. replace, the default, starts anew. keep
		changes nothing. throttle keeps the timer until it has fired or its job has
		begun. ensure keeps it unless it differs. update changes only the period
		and the payload. error exits 6.

	*--payload* _TEXT_, *--payload-json* _JSON_
		Send this with every firing.

	*--priority* _N_
		From -128 to 127. Of waiting jobs, and of firings due together, the lower
		goes first.

	*--lifetime* durable|memory|connection
		Keep it across reboots (the default), until the daemon stops, or until
		*timerctl* exits.

	*--retain* _DURATION_
		Keep it this long once it is done. A command is kept for 7d.

	*--description* _TEXT_
		One line that tells people what it is for.

	*--source* _FILE_
		The schedule file that it comes from, as *apply* records it.

	*--name* _NAME_
		Give a name that starts with a dash.

	*--paused*
		Start paused.

	*--dry-run*
		Say what would happen, and change nothing.

	*--wait*, *--timeout* _DURATION_
		Also wait for it to fire, as *wait* does.

*edit* _NAME_ [_OPTION_]... [*--unset* _FLAG_]... [*--* _COMMAND_ [_ARG_]...]
	Change only the given options of *set*. *--unset* restores a default, and
	*--unset* env=_KEY_ removes one variable. It cannot change *--clock*,
	*--lifetime* or *--paused*, or remove a command.

*cancel* [_NAME_|_PATTERN_]... [*--queue* _QUEUE_] [*--state* _STATE_] [*--kill*]
	Remove timers, or only those in that queue or state. Cancelling what is absent
	succeeds. A run in progress goes on unless *--kill* is given.

*pause* _NAME_|_PATTERN_...++
*resume* _NAME_|_PATTERN_... [*--skip*]++
*toggle* _NAME_
	Pause timers, or let them go on. A countdown keeps the time that remains.

	Dates pass during a pause. A timer that fires only once, or has *--missed* all,
	fires for them on resume. Any other skips them, and *resume* says how many.
	*--skip* makes one with *--missed* all skip them too.

*restart* _NAME_
	Start the countdown again. A timer on realtime has none.

*shift* _NAME_ [+|-]_DURATION_
	Move the next firing. Later periods follow it, but calendar dates do not.

*trigger* _NAME_
	Fire now. A one-shot ends, a schedule does not move, and a failed job starts
	again.

# LOOKING AND WAITING

*list* [_PATTERN_] [*--failing*] [*--overdue*] [*--state* _STATE_] [*--queue* _QUEUE_] [*--key* _NAME_] [*--format* _TEMPLATE_] [*--all-users*]
	List timers, soonest first. *--failing* picks those whose last run failed.
	_STATE_ is running, paused, waiting, failed or done. Tables show running as
	scheduled, and waiting as queued, executing or retrying.

*get* _NAME_ [*--format* _TEMPLATE_] [*--follow*] [*--absent* _TEXT_]
	Show a timer, its last run and skip, what holds its job back, and the timers
	that follow it. Settings at their default are left out.

	*--follow* prints a line whenever the text changes. *--absent* gives the text
	for when there is no such timer.

*top* [_PATTERN_]
	Show the soonest 1,000 timers counting down, with failures and recent
	firings. It has these keys:

	*Up*, *Down*, *k*, *j*, *PgUp*, *PgDn*, *Home*, *End*
		Choose a timer.

	*Enter*
		Open its runs, skips and output.

	*/*, *f*, *Esc*
		Filter by name, show only failing and overdue timers, or show all again.

	*Space*, *p*
		Pause or resume.

	*+*, *-*, *s*
		Shift by a minute, or by a duration that you type.

	*t*, *c*
		Trigger or cancel, after asking.

	*?*, *q*
		Show the keys, or quit.

*wait* _NAME_ [*--timeout* _DURATION_]
	Wait until the timer next fires, through pauses and replacement, with a
	countdown on a terminal. If it fired for the last time under 5s ago, this
	succeeds at once.

*watch* [_PATTERN_]... [*--changes*] [*--since* _TIME_] [*--count* _N_] [*--kill-after* _DURATION_] [*--* _COMMAND_...]
	Print each firing, or run the command for it, one at a time. *--changes* adds
	sets, pauses and the like, and *--since* starts with remembered firings. For
	work that must never be lost, use a queue.

*log* [_PATTERN_] [*--since* _TIME_]
	Show the firings that the daemon remembers: up to 10,000, until it stops. The
	table also has the skips that timers keep in their history.

*preview* [_EXPRESSION_|_NAME_] [*--tz* _ZONE_] [*--count* _N_] [*--from* _TIME_] [*--until* _TIME_]
	Show the next _N_ (5) dates of a timer, or else of a cron, calendar or rrule
	expression. With *--until*, _N_ is 1,000 unless it is given.

	A schedule may also be given as in *set*, with *--cron*, *--calendar*,
	*--rrule*, *--exclude*, *--start*, *--times*, *--every*, *--after*, *--at*,
	*--boot*, *--jitter* and *--fixed-jitter*. _NAME_ then serves only to work out
	the fixed jitter.

*agenda* [_PATTERN_] [*--until* _TIME_] [*--count* _N_]
	List all that is due by that time, or within that duration (24h), in order. It
	marks the dates that a pause will skip or hold, and cuts a timer short after
	_N_ (100) dates. With *--json*, each line has _name_, _id_ and _due_, and
	perhaps _pause_ ("skipped" or "held") and _cut_.

# RUNS AND JOBS

*run* _NAME_
	Trigger the timer, show its command's output, and exit with its status, or
	with 0 if *--only-if* skips it. Ctrl-C leaves the command running.

	It refuses if the timer or its queue is paused, if it is already running, or if
	there is no runner.

*runs* [_NAME_|_PATTERN_] [*-n*|*--count* _N_] [*--output*] [*-f*|*--follow*] [*--skips*]
	List runs, skips with their reason, and the run in progress, newest first. A
	skip is listed at the time when it was due.

	*--count* keeps the newest _N_ runs, and the skips since the oldest of them.
	*--output* adds the start and end of what each run printed. *--follow* goes on
	with new runs, and their output as it comes.

	*--json* prints only finished runs, unless you add *--skips*. For a pattern,
	each line has the timer's name.

*output* _NAME_ [*--seq* _N_|*--at* _TIME_] [*--journal* _DIR_]
	Print all that one run printed, from this machine's journal or the one in
	_DIR_. It takes the latest run, that of occurrence _N_, or the last that had
	started by _TIME_. If the journal lacks the run, it prints what the daemon
	kept. It warns if only a part is there.

*ps* [_PATTERN_] [*--all-users*]
	List the jobs that are executing, queued or retrying, with the limit or the
	holder of the lock that each waits for. The run of a timer that was cancelled
	or replaced is listed until it ends.

*kill* _NAME_
	End the run in progress and all that it started, or give up a waiting job.
	It succeeds once the worker confirms. It also reaches the run of a timer that
	was cancelled or replaced.

	The schedule goes on. If another occurrence was waiting behind the run, that
	one now starts, and *kill* says so.

	If the daemon is not there, *kill* waits up to 10s for it.

*retry* [_NAME_|_PATTERN_]... [*--queue* _QUEUE_] [*--state* _STATE_]
	Start a job that is backing off now, or one that was given up again at
	attempt 1.

*work* _QUEUE_ [*--jobs* _N_] [*--kill-after* _DURATION_] *--* _COMMAND_...
	Run the command for each job, _N_ (1) at once, and keep its lease alive. Exit
	status 0 acknowledges the job, and any other has it retried. SIGTERM lets
	running commands finish.

*runner* [*--jobs* _N_] [*--shared*] [*--label* _NAME_]... [*--stop-grace* _DURATION_]
	Run the commands given to *set*, _N_ (64) at once. It serves only your own
	namespace, and only for a daemon that root or you run. For a fleet or a shared
	daemon, give *--shared*.

	It takes a command that has *--runs-on* only if that is its host's name, or one
	of its labels.

	After SIGTERM it lets commands finish, for at most *--stop-grace*. SIGURG moves
	it to a newly installed *timerctl*.

*queue list*
	List queues, with their jobs, workers and limits.

*queue set* _QUEUE_ [*--concurrency* _N_] [*--rate* _N_[/_DURATION_]] [*--per* _DURATION_] [*--burst* _N_] [*--key-concurrency* _N_] [*--unset* _FLAG_]...
	Change the limits that you give, and keep the others. Commands are in the
	queue called run.

	*--concurrency* is how many jobs run at once, and *--key-concurrency* how many
	with one key. *--rate* is how many begin in each *--per* (1s), and may be
	written as 60/m. *--burst* (1) is how many may begin together after a lull.

*queue pause* _QUEUE_ [*--until* _TIME_|*--resume-after* _DURATION_]++
*queue resume* _QUEUE_
	Stop handing out jobs, or go on. Timers still fire, their jobs wait, and those
	that are running finish.

A command gets the environment of the *work* or *runner* that runs it, with *TIMERD_NAME*,
*TIMERD_PAYLOAD* and the other variables that _commands.md_ describes.

# MONITORING

*check* [_PATTERN_] [*--max-age* _DURATION_] [*--all-users*]
	Exit 1 with a line for each problem. If all is well, it prints nothing. With
	*--json*, each has one of these as its problem:

	*failed*
		A timer's last run failed.

	*overdue*
		A timer's job hangs, or it has had no success for too long.

	*not_started*
		A timer's last job was skipped, because no worker began it.

	*no_worker*
		A job is ready, and its queue has no worker.

	*head_missing*, *zone_missing*
		The timer that one follows, or its time zone, is not there.

	*too_old*, *no_timer*
		With *--max-age*: there was no success in that time, or there is no such
		timer.

	*store*
		Saving fails.

	*no_answer*
		The daemon has been silent for 30s.

	*held*
		The timers are waiting for *release*.

	*unavailable*
		A fleet has no active host.

	*not_ready*
		A fleet has a host that could not take over.

	*refused*
		A fleet has refused a request that was made in SQL.

*status* [*--prometheus*] [*--all-users*]
	Show the daemon's health and figures, and a fleet's members. *--prometheus*
	prints them as metrics, each labelled with its namespace and described in its
	HELP line. Each queue gets those named timerd_queue\_\*, and each timer with a
	history those named timerd_timer\_\*. If the daemon does not answer, it prints
	only timerd_up 0, and fails.

*web* [*--listen* _ADDRESS_] [*--read-only*]
	Serve a page with the problems, a timeline, each timer's runs and the queues,
	until SIGINT or SIGTERM. It prints one URL, whose token lets a browser act with
	your rights. _ADDRESS_ is a loopback address and port, such as 127.0.0.1:8400,
	or the path of a Unix socket, with a / in it. Port 0, the default, picks a free
	one. *--read-only* refuses every change.

*release* [*--discard*]
	For root, with *--namespace*. The timers of a uid that now has another name
	are held. This lets them go on, or cancels them.

With *--all-users*, root sees every namespace in turn. Each line of JSON then has
the member namespace.

# FILES OF TIMERS

*apply* _FILE_|_DIR_|-... [*--prune*] [*--dry-run*|*--check*|*--watch*]
	Make the daemon match schedule files. A folder means its \*.yaml and \*.yml.
	All is checked first, and a fault changes nothing. *--prune* removes the
	timers that came from these files or folders, and are no longer in them.
	*--check* is a dry run that exits 1 if anything would change. With *--json*,
	each timer gets a line with its name, outcome and changes.

	*--watch* stays, and applies one folder whenever it changes. A file with a
	fault then stops no other, and fails *check*. The unit
	timerd-schedules.service does that for /etc/timerd/schedules.d.

*validate* _FILE_|_DIR_|-...
	Check schedule files where no daemon runs, and exit 1 if there is a fault.

*convert* [_CRONTAB_|-] [*--group* _GROUP_] [*--dialect* _CRON_] [*--user-column*|*--no-user-column*] [*--for* _USER_]
	Print a crontab as a schedule file. If its lines name users, *--for* picks
	one. _CRON_ is debian, cronie or busybox, and is needed only for a line that
	they read differently.

*adopt* [*--dry-run*] [*--dialect* _CRON_] [*--own-runner*]
	Move your crontab's jobs to timerd and to ~/.config/timerd/crontab.yaml, and
	comment out their lines. If it is interrupted, run it again. It needs a
	runner that starts at boot; *--own-runner* says that you see to that.

*export* [_PATTERN_] [*--full*]
	Print timers as lines of JSON, for *import*. For a backup, give *--full*, which
	includes jobs, runs and clocks. Without it, each line has only the params that
	set the rest of a timer's schedule, and a warning says what was left out.

*import* [_FILE_] [*--allow-commands*]
	Set the timers in either kind of export, by default from standard input. If a
	line is bad, nothing is set. Timers that run commands need *--allow-commands*.
	A timer whose *--until* has passed is skipped with a note.

	If the daemon fills
	up or stops part of the way, it says how many were set. The file is read into
	memory, and may take up to half of the machine's.

# GROUPS AND CLOCKS

*group pause* _GROUP_ [*--lifetime* _LIFETIME_]++
*group resume* _GROUP_ [*--skip*]
	Hold all timers of the group, later ones too, or let them go on. A timer that
	is paused itself stays paused.

*group delete* _GROUP_
	Cancel them, and clear the pause.

*clock create* _NAME_ [*--manual*] [*--scale* _FACTOR_] [*--paused*] [*--lifetime* _LIFETIME_]
	Make a clock that runs _FACTOR_ (0.001 to 1000) times as fast as real time
	or, if manual, only when ticked.

*clock pause* _NAME_++
*clock resume* _NAME_++
*clock scale* _NAME_ _FACTOR_
	Stop a clock, let it go on, or change its speed.

*clock tick* _NAME_ _DURATION_ [*--frame* _N_]
	Advance a manual clock. A frame that is not above the last does nothing.

*clock delete* _NAME_
	Remove a clock and cancel its timers.

*clock get* _NAME_++
*clock list*++
*group list*
	Show clocks or groups.

# TESTING

*advance* [_DURATION_] [*--to* _TIME_]
	Move a daemon on fake time forward, by default to its next deadline.

*call* _METHOD_ [_JSON_]
	Make any request of the protocol, and print its result.

# EXIT STATUS

*0* done++
*1* refused++
*2* wrong usage++
*3* no such timer++
*4* cancelled or expired while waiting++
*5* no daemon++
*6* the name is taken++
*7* done but not saved, since the disk is failing++
*124* timed out

# ENVIRONMENT

*XDG_RUNTIME_DIR* holds _timerd.sock_, the socket of your own daemon. *TZ* is
the zone in which times are read and shown. *NO_COLOR* turns colour off.

# EXAMPLES

```
timerctl set tea 3m --wait && echo 'Tea is ready'
timerctl set backup --cron '0 3 * * *' -- ./backup.sh
timerctl runs backup --output
timerctl check backup --max-age 26h
```

# SEE ALSO

*timerd*(8), *libtimerd*(3)

timerd's documentation starts with three guides: _server.md_, _applications.md_
and _games-and-scripts.md_.
