"""The pages of agreement, of the annotators and of disputes."""
