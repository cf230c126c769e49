"""Reading the logs that coding agents keep."""
