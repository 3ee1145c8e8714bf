"""What both studies run on: cases, units of work, the runner, tables and claims."""
