# The runner, and the commands that it starts.
