"""The stage mechanism, and a small module per stage."""
