# The scheduler's features, over a real socket.
