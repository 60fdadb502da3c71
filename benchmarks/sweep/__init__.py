"""Times every method, adapter, command and interface. docs/speed.md gives the method."""
