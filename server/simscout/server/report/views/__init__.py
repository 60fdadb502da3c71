"""The sections of a report. Each turns the results into notes, tables and plots, or nothing."""
