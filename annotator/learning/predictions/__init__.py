"""The live run's answers on every post, kept in step with the run and the scheme."""
