"""Measures the detector's recall and false alarms on texts that are made from a seed."""
