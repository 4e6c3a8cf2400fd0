"""Labels for review comments, and their roll-up per reviewer."""
