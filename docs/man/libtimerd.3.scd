libtimerd(3) "timerd" "Library Functions Manual"

# NAME

libtimerd - set timers in timerd and receive their firings

# SYNOPSIS

*#include <timerd.h>*

cc program.c $(pkg-config --cflags --libs timerd)

# DESCRIPTION

*libtimerd* is the C client of *timerd*(8). It starts no thread, raises no
SIGPIPE and prints nothing. One thread at a time may use a connection.

Strings are UTF-8. Times are nanoseconds (*TIMERD_SECOND*, *TIMERD_MILLISECOND*),
as durations or since 1970. Later versions may extend any enum or struct.

# CONNECTING

struct timerd \**timerd_connect*(const char \*_path_);
	Connects to _path_, or if that is NULL to the default socket. On failure it
	sets _errno_ and returns NULL, which other calls take as a lost connection.

void *timerd_close*(struct timerd \*_timerd_);
	Frees the connection, its event and its result. Unwritten requests are dropped.

size_t *timerd_socket_path*(enum timerd_scope _scope_, char \*_path_, size_t _size_);
	Writes a socket's path as *snprintf*(3) would. _scope_ is
	*TIMERD_SCOPE_SYSTEM*, *TIMERD_SCOPE_USER* or *TIMERD_SCOPE_DEFAULT*, which
	follows $TIMERD_SOCKET, and otherwise chooses as *timerctl*(1) does.

void *timerd_use_timeout*(struct timerd \*_timerd_, int _timeout_ms_);
	Limits how long each later request waits; -1, the default, is for ever. A
	reply that comes too late is delivered as an event.

const char \**timerd_version*(void);
	The library's version.

# RECONNECTING

int *timerd_use_reconnect*(struct timerd \*_timerd_, unsigned _flags_);
	With *TIMERD_RECONNECT*, the connection outlasts the daemon; 0 turns that off.

After a loss, every call that waits or reads tries to connect again. It restores
the namespace, resumes the subscriptions under their old numbers, and takes the
queues again. Jobs in hand can still be reported, and no longer count toward
_prefetch_. After a crash, a firing may come twice.

A request that was sent but not answered fails with *TIMERD_AWAY*, as do those
queued behind it. None is sent again. Later requests wait for the daemon. One
that times out before it could be sent is never sent.

The connection is lost for good if the new daemon runs under another uid, or
refuses what is to be restored.

Two other flags also turn reconnecting on, and change how it works:

*TIMERD_RECONNECT_NO_WAIT*
	Requests fail while the daemon is away, instead of waiting for it.

*TIMERD_RECONNECT_NAMESPACE_ONLY*
	Only the namespace is restored. The program subscribes and takes again itself.

# REQUESTS

Each waits for its reply, through signals, and keeps the events that arrive
meanwhile. A negative result is one of the *ERRORS*.

int64_t *timerd_set*(struct timerd \*_timerd_, const struct timerd_timer \*_timer_, int64_t \*_id_);
	Sets a timer, and stores its id unless _id_ is NULL. Returns
	*TIMERD_CREATED*, *TIMERD_REPLACED*, *TIMERD_UPDATED* or *TIMERD_KEPT*.

	Make _timer_ with *TIMERD_TIMER*(.name = ...), or zero it and set its _size_.
	C++ needs the second way, which _timerd.h_ shows.

	Its members are the params
	of _timer.set_, with *\_ns* after those that are times. _payload_ is text, and
	_payload_json_ any JSON. _more_json_ is an object of further params, for those
	that are lists: _exclude_, or several of _cron_ or _calendar_.

	0 and NULL leave a member out; *TIMERD_ZERO* asks for a real 0. A timer with
	no schedule is due at once.

int64_t *timerd_cancel*(struct timerd \*_timerd_, const char \*_match_, int64_t _id_);++
int64_t *timerd_pause*(struct timerd \*_timerd_, const char \*_match_, int64_t _id_);++
int64_t *timerd_resume*(struct timerd \*_timerd_, const char \*_match_, int64_t _id_);
	Return how many timers changed. _match_ is a name, or a pattern with \*. With
	a name, an _id_ other than 0 makes a timer with another id count as absent.

	When a cancel removes a timer, it also drops that name's firings which you have
	not read yet, so none follows it. A pattern keeps the last firing of a timer
	that had already ended. Under *timerd_use_async*(), firings stop at the cancel's
	reply.

int64_t *timerd_resume_skipping*(struct timerd \*_timerd_, const char \*_match_, int64_t _id_);
	Resumes, and drops the dates that passed in the pause, even with missed "all".

int64_t *timerd_subscribe*(struct timerd \*_timerd_, const char \*_match_, unsigned _flags_);
	Asks for the firings of a name or pattern (NULL for all), and with
	*TIMERD_WITH_CHANGES* for their changes and *TIMERD_WITH_RUNS* for their runs
	and skips. Returns the subscription's number.
	Subscribe before setting, or a short timer may fire unheard.

int64_t *timerd_take*(struct timerd \*_timerd_, const char \*_queue_, int _prefetch_);
	Keeps up to _prefetch_ jobs of the queue assigned to this connection; 0
	stops. Returns how many are waiting.

int64_t *timerd_take_confirming*(struct timerd \*_timerd_, const char \*_queue_, int _prefetch_);
	The same, for a program that begins a job only once *timerd_touch*() has
	returned 1 for it. An attempt that is lost is then a failed run if it had
	begun, and uses no attempt if it had not.

int64_t *timerd_ack*(struct timerd \*_timerd_, const char \*_job_, const char \*_result_json_);
	Says that a job is done.

	This and the next five return 1, or 0 if the job is no longer assigned. A result
	may be NULL. One over 8 KiB is dropped, and the answer still counts.

int64_t *timerd_retry*(struct timerd \*_timerd_, const char \*_job_, const char \*_result_json_);
	Fails this attempt.

int64_t *timerd_fail*(struct timerd \*_timerd_, const char \*_job_, const char \*_result_json_);
	Gives the job up.

int64_t *timerd_skip*(struct timerd \*_timerd_, const char \*_job_, const char \*_result_json_);
	Declines the job, which is recorded as a skip.

int64_t *timerd_release*(struct timerd \*_timerd_, const char \*_job_, int64_t _after_ns_);
	Hands the job back for later, and uses no attempt.

int64_t *timerd_touch*(struct timerd \*_timerd_, const char \*_job_);
	Renews the job's lease.

int64_t *timerd_queue_set*(struct timerd \*_timerd_, const struct timerd_queue \*_queue_);++
int64_t *timerd_queue_pause*(struct timerd \*_timerd_, const char \*_queue_, int64_t _for_ns_);++
int64_t *timerd_queue_resume*(struct timerd \*_timerd_, const char \*_queue_);
	Change a queue's limits, stop it handing out jobs, or let it go on. Return how
	many jobs are waiting. A pause ends by itself after _for_ns_, unless that is 0.

	Make _queue_ with *TIMERD_QUEUE*(.name = ...). Its members are the params of
	_queue.set_. 0 leaves a setting as it is, and *TIMERD_ZERO* removes it.

int64_t *timerd_call*(struct timerd \*_timerd_, const char \*_method_, const char \*_params_json_, const char \*\*_result_json_);
	Calls any method, and returns 0. Both JSON arguments may be NULL. The result
	is valid until the next request.

# EVENTS

int *timerd_next*(struct timerd \*_timerd_, int _timeout_ms_, const struct timerd_event \*\*_event_);
	Writes what is queued and reads the next event. A timeout of 0 never blocks,
	and -1 is for ever. Returns 1, or 0 if the time ran out or a signal handler
	ran, or an error. The event is valid until the next *timerd_next*().

Every event has a _type_, and its whole text in _json_. Members that do not
apply are 0 or NULL.

*TIMERD_EVENT_FIRED*, *TIMERD_EVENT_CHANGED*, *TIMERD_EVENT_JOB*
	The members of that notification in the protocol, named as a timer's are.
	_payload_ is set only for a string. A follower's has cause_name and cause_seq.

*TIMERD_EVENT_SKIPPED*
	name, id, seq, count, due_ns and reason, of occurrences that did not run.

*TIMERD_EVENT_REVOKED*
	job and reason. Stop the work if that is "aborted" or "lease_expired".

*TIMERD_EVENT_DROPPED*
	count, of notifications lost because the program read too slowly.

*TIMERD_EVENT_REPLY*
	The answer to a request that did not wait: request and status; message if it
	failed; id and count if its result has them.

*TIMERD_EVENT_AWAY*
	The daemon was lost.

*TIMERD_EVENT_RECONNECTED*
	Everything has been restored. complete is 0 if firings may be missing, as after
	any restart.

*TIMERD_EVENT_OTHER*
	Any other notification, named in method.

# IN AN EVENT LOOP

int *timerd_fd*(const struct timerd \*_timerd_);++
short *timerd_poll_events*(const struct timerd \*_timerd_);
	What to give *poll*(2). Ask for both anew before each poll. Reconnecting
	replaces the descriptor, perhaps under the same number, so with *epoll*(7)
	register it anew too. When it is ready, call *timerd_next*() with a timeout of
	0 until that returns 0.

int64_t *timerd_send*(struct timerd \*_timerd_, const char \*_method_, const char \*_params_json_);
	Makes a request without blocking. Returns the number that its reply has as
	_request_.

void *timerd_use_async*(struct timerd \*_timerd_, int _async_);
	While _async_ is not 0, every call under *REQUESTS* acts as *timerd_send*()
	does.

# ERRORS

const char \**timerd_status_name*(int64_t _status_);
	A status in the protocol's spelling, such as "not_found".

const char \**timerd_error_message*(const struct timerd \*_timerd_);++
const char \**timerd_error_param*(const struct timerd \*_timerd_);
	The latest failure's cause and the param at fault, or "". Each is valid until
	the next call.

*TIMERD_OK* is 0. These are the protocol's errors of the same names, after which
nothing has changed: *TIMERD_NOT_FOUND*, *TIMERD_EXISTS*, *TIMERD_LIMIT*,
*TIMERD_DENIED*, *TIMERD_BUSY*, *TIMERD_STORE_UNAVAILABLE*, *TIMERD_PARSE_ERROR*,
*TIMERD_INVALID_REQUEST*, *TIMERD_UNKNOWN_METHOD*, *TIMERD_INVALID_PARAMS* and
*TIMERD_INTERNAL*. *TIMERD_REFUSED* stands for any newer one.

After these, the request has or may have taken effect:

*TIMERD_NOT_SAVED*
	It has, but is not on disk yet. The daemon keeps trying.

*TIMERD_DISCONNECTED*
	The connection is lost for good.

*TIMERD_AWAY*
	The daemon went away before it answered.

*TIMERD_TIMED_OUT*
	The timeout passed.

*TIMERD_NO_MEMORY*
	The library ran out of memory.

# SEE ALSO

*timerctl*(1), *timerd*(8)

timerd's _protocol.md_ has every method, and _games-and-scripts.md_ two whole
programs.
