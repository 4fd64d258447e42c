"""The fronts: Gymnasium, its vector interface and dm_control, and how they are drawn."""
