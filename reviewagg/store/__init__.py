"""Postgres: the only code that speaks SQL."""
