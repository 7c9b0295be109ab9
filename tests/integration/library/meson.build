# Clients that outlast the daemon.
