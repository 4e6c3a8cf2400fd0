"""Text tools that know nothing of reviews: sentences, TextRank, encoders, linear models."""
