# timerd-fleet, on a private PostgreSQL.
