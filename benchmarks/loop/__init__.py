"""Does choosing posts beat drawing them? True labels, replayed through selection and training."""
