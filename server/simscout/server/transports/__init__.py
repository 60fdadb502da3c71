"""The gRPC, HTTP and socket endpoints of the service, and starting and stopping a server."""
