"""ZeroMQ: sockets, keys and pose feeds."""
