"""Fit the foreleg's muscles: from the scans, under the checks, to the recorded movements."""
