"""The OpenReview API and the layout of its notes."""
