"""The science of Stanceloop: plain Python over arrays and dataclasses, with no framework."""
