"""Files out: posts, labels, consensus and predictions as tables."""
