timerd-fleet(8) "timerd" "System Manager's Manual"

# NAME

timerd-fleet - share timers among hosts through PostgreSQL

# SYNOPSIS

*timerd-fleet* _NAME_ [_OPTION_]...

# DESCRIPTION

*timerd-fleet* serves the fleet _NAME_ on a local socket, with the protocol of
*timerd*(8). One host is active. The others forward to it, and one takes over
when it fails. _NAME_ has up to 48 letters, digits, - and \_.

# OPTIONS

*--database* _URI_
	The default is *$TIMERD_DATABASE*, or else libpq's own variables and files.
	Over TCP to anything but loopback, *sslmode* is *verify-full* unless it is set.

*--socket* _PATH_
	The default is _/run/timerd/fleet/NAME.sock_.

*--listen* _HOST_:_PORT_
	Where other hosts connect. The default is a free port of the address from
	which this one reaches the database.

*--advertise* _HOST_:_PORT_
	The address that other hosts are given instead. It needs *--listen*.

*--takeover-after* _DURATION_
	How long the active host may be silent, from 200ms to 1h. The default is 3s.

*--socket-mode*, *--max-memory*, *--max-total-memory*, *--max-connections*,
*--spin* and *--log-level* are as in *timerd*(8). The active host's limits hold
for the whole fleet, and a host whose memory limit is too low for the timers is
not ready to take over.

# FILES

_/etc/timerd/fleet/NAME.conf_
	Sets *TIMERD_DATABASE* and *TIMERD_FLEET_OPTIONS* for
	*timerd-fleet@*_NAME_*.service*.

# EXIT STATUS

It is 0 after SIGTERM or SIGINT, and 2 for wrong usage. It is 1 if the database
refuses the host at its start, the schema is too new for it, or the last changes
could not be saved. A database that is down, or has no primary or no free
connection, is tried again every second.

# SEE ALSO

*timerd*(8), *timerctl*(1), _/usr/share/doc/timerd/docs/fleets.md_
