"""Nightly, audited analysis of peer reviews."""

__version__ = "0.1.0"
