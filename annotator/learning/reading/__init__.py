"""Running the slow encoders over a corpus in the background."""
