"""Model calls at half price: placing them, seeing their batch through at the provider, and settling its results."""
