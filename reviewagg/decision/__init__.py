"""Accept or reject: probabilities, verdicts, reasons, and calibrated scores."""
