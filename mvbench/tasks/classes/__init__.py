"""The parts of classification: a classifier's outputs, calibration, leaks and rounding."""
