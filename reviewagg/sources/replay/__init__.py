"""A stand-in for OpenReview on loopback, for tests and the demo."""

from reviewagg.sources.replay.server import Account, Fault, ReplayServer
from reviewagg.sources.replay.venue import ReplayVenue

__all__ = ["Account", "Fault", "ReplayServer", "ReplayVenue"]
