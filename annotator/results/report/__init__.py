"""What goes into a paper: the report, figures and tables as files, and the replication package."""
