"""Meta-reviews: a digest quoted from the reviews."""
