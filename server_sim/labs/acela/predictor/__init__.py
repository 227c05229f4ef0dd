"""Predicting a duration: features, boosted trees and conformal calibration."""
