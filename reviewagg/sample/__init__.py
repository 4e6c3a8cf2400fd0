"""An invented venue, for the demo and the tests."""

from reviewagg.settings import SAMPLE_VENUE

__all__ = ["SAMPLE_VENUE"]
