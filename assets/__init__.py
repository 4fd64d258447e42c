"""Anatomy tables, the models generated from them, clips and trained policies."""
