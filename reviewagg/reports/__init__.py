"""The pages that conference staff read."""
