# What the daemon promises under load and faults, and fake time.
