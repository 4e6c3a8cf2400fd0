"""A second opinion from the paper itself: its knowledge graphs, evidence, scores and summary."""
