"""Projects, their schemes and their people."""
