libtimerd(3) "timerd" "Library Functions Manual"

# NAME

libtimerd - set timers in timerd and receive their firings

# SYNOPSIS

*#include <timerd.h>*

cc program.c $(pkg-config --cflags --libs timerd)

# DESCRIPTION

*libtimerd* is the C client of *timerd*(8). It serves blocking programs and
event loops alike. It starts no thread, raises no SIGPIPE and prints nothing.
One thread at a time may use a connection.

Strings are UTF-8. Times are nanoseconds, as durations or since 1970;
*TIMERD_SECOND* and *TIMERD_MILLISECOND* help to write them. Later versions may
add values to any enum, and members at the end of any struct.

# CONNECTING

struct timerd \**timerd_connect*(const char \*_path_);
	Connects to the socket at _path_, or to the default one if that is NULL. On
	failure it sets _errno_ and returns NULL, which every other call takes as a
	lost connection.

void *timerd_close*(struct timerd \*_timerd_);
	Frees the connection and all that it lent out. Requests not yet written are
	dropped.

size_t *timerd_socket_path*(enum timerd_scope _scope_, char \*_path_, size_t _size_);
	Writes a socket's path as *snprintf*(3) would. _scope_ is
	*TIMERD_SCOPE_SYSTEM*, *TIMERD_SCOPE_USER* or *TIMERD_SCOPE_DEFAULT*. The
	default is $TIMERD_SOCKET; else, unless root, the user's socket if there is
	one; else the system's.

void *timerd_use_timeout*(struct timerd \*_timerd_, int _timeout_ms_);
	Limits how long each later request waits; -1, the default, is for ever. A
	reply that comes too late is delivered as an event.

const char \**timerd_version*(void);
	The library's version.

# REQUESTS

Each waits for its reply, through signals, and keeps the events that arrive
meanwhile. A negative result is one of the *ERRORS*.

int64_t *timerd_set*(struct timerd \*_timerd_, const struct timerd_timer \*_timer_, int64_t \*_id_);
	Sets a timer, and stores its id unless _id_ is NULL. Returns
	*TIMERD_CREATED*, *TIMERD_REPLACED*, *TIMERD_UPDATED* or *TIMERD_KEPT*.

	Make _timer_ with *TIMERD_TIMER*(.name = ...), or zero it and set its _size_.
	Its members mean what the options of *timerctl set* do:

	- Strings: name, cron, calendar, tz, clock, missed, if_exists, lifetime,
	  queue, and payload or payload_json.
	- Times: after_ns, at_ns, every_ns, until_ns, grace_ns, jitter_ns, retain_ns,
	  lease_ns and backoff_ns.
	- Integers: times, attempts, priority and paused.

	0 and NULL leave a member out; *TIMERD_ZERO* asks for a real 0. A timer with
	no schedule is due at once.

int64_t *timerd_cancel*(struct timerd \*_timerd_, const char \*_match_, int64_t _id_);++
int64_t *timerd_pause*(struct timerd \*_timerd_, const char \*_match_, int64_t _id_);++
int64_t *timerd_resume*(struct timerd \*_timerd_, const char \*_match_, int64_t _id_);
	Return how many timers changed. _match_ is a name, or a pattern with \*. With
	a name, an _id_ other than 0 makes a timer with another id count as absent.

int64_t *timerd_subscribe*(struct timerd \*_timerd_, const char \*_match_, unsigned _flags_);
	Asks for the firings of a name or pattern (NULL for all), and with
	*TIMERD_WITH_CHANGES* for their changes. Returns the subscription's number.
	Subscribe before setting, or a short timer may fire unheard.

int64_t *timerd_take*(struct timerd \*_timerd_, const char \*_queue_, int _prefetch_);
	Keeps up to _prefetch_ jobs of the queue assigned to this connection; 0
	stops. Returns how many are waiting.

int64_t *timerd_ack*(struct timerd \*_timerd_, const char \*_job_, const char \*_result_json_);++
int64_t *timerd_retry*(struct timerd \*_timerd_, const char \*_job_, const char \*_result_json_);++
int64_t *timerd_touch*(struct timerd \*_timerd_, const char \*_job_);
	Say that a job is done, has failed, or needs its lease started again. Return
	1, or 0 if it is no longer assigned. The result may be NULL.

int64_t *timerd_call*(struct timerd \*_timerd_, const char \*_method_, const char \*_params_json_, const char \*\*_result_json_);
	Calls any method, and returns 0. The params and the result may be NULL. The
	result is valid until the next request on the connection.

# EVENTS

int *timerd_next*(struct timerd \*_timerd_, int _timeout_ms_, const struct timerd_event \*\*_event_);
	Writes what is queued and reads the next event. A timeout of 0 never blocks,
	and -1 is for ever. Returns 1, or 0 if the time ran out or a signal handler
	ran, or an error. The event is valid until the next *timerd_next*().

Every event has a _type_, and its whole text in _json_. Members that do not
apply are 0 or NULL.

*TIMERD_EVENT_FIRED*
	name, id, seq, count, skipped, last, serial, due_ns, late_ns and time_ns;
	payload_json, and payload if it is a string; clock and frame on an own clock.

*TIMERD_EVENT_JOB*
	The same, and queue, job, attempt and lease_ns.

*TIMERD_EVENT_CHANGED*
	name, id, time_ns and change.

*TIMERD_EVENT_DROPPED*
	count, of notifications lost because the program read too slowly.

*TIMERD_EVENT_REPLY*
	The answer to a request that did not wait: request and status; message if it
	failed; id and count if its result has them.

*TIMERD_EVENT_OTHER*
	A notification newer than this library, named in method.

# IN AN EVENT LOOP

int *timerd_fd*(const struct timerd \*_timerd_);++
short *timerd_poll_events*(const struct timerd \*_timerd_);
	What to give *poll*(2). Ask for the events anew before each poll. When the
	descriptor is ready, call *timerd_next*() with a timeout of 0 until it
	returns 0.

int64_t *timerd_send*(struct timerd \*_timerd_, const char \*_method_, const char \*_params_json_);
	Makes a request without blocking, and returns its number. The reply comes as
	an event with that number as its _request_.

void *timerd_use_async*(struct timerd \*_timerd_, int _async_);
	While _async_ is not 0, every call under *REQUESTS* acts as *timerd_send*()
	does.

# ERRORS

const char \**timerd_status_name*(int64_t _status_);
	A status in the protocol's spelling, such as "not_found".

const char \**timerd_error_message*(const struct timerd \*_timerd_);++
const char \**timerd_error_param*(const struct timerd \*_timerd_);
	What was wrong with the latest call that failed, and the param at fault. Each
	is "" if there is none, and is valid until the next call.

*TIMERD_OK* is 0. After the following, nothing has changed:

*TIMERD_NOT_FOUND*, *TIMERD_EXISTS*
	There is no such timer or clock; the name is taken.

*TIMERD_LIMIT*, *TIMERD_DENIED*, *TIMERD_BUSY*
	A limit was reached; the namespace is closed to the caller; the timer is
	waiting for its job.

*TIMERD_STORE_UNAVAILABLE*
	The daemon cannot save, so it refuses durable changes.

*TIMERD_PARSE_ERROR*, *TIMERD_INVALID_REQUEST*, *TIMERD_UNKNOWN_METHOD*, *TIMERD_INVALID_PARAMS*
	The request was wrong.

*TIMERD_INTERNAL*, *TIMERD_REFUSED*
	The daemon failed; it gave an error newer than this library.

After these, the request has or may have taken effect:

*TIMERD_NOT_SAVED*
	It has, but is not on disk yet. The daemon keeps trying.

*TIMERD_DISCONNECTED*
	The connection is lost for good. Close it, and connect again.

*TIMERD_TIMED_OUT*, *TIMERD_NO_MEMORY*
	The timeout passed; the library ran out of memory.

# SEE ALSO

*timerctl*(1), *timerd*(8)

_recipes.md_ in timerd's documentation has two whole programs, and
_protocol.md_ every method.
