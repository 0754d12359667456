"""The model in the loop: runs, reading, predictions, outside models and their pages."""
