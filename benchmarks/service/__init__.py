"""The server as a shared service: its rate, its scale, a crowd of workers, and faults."""
