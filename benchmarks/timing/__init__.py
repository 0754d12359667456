"""Every feature through every door, and a whole study: `make bench-timing`. Linux only."""
