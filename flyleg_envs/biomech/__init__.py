"""Offline tools on OpenSim."""
