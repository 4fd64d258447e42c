"""Calibrate an anatomy table's muscles with NSGA-II, so that they can replay recorded motions."""
