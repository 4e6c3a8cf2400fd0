"""An invented venue, for the demo and the tests."""

SAMPLE_VENUE = "Example.org/2026/Invented_Conference"
