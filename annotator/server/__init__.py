"""Running the product: its processes, its health and the demo."""
