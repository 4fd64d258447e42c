"""Test a model's muscles and joints, and a fly's leg against measurements of real flies.

`flyleg_envs.check` takes any kind of model. What is here needs only the base install.
"""

from flyleg_envs.checks.battery import check_model
from flyleg_envs.checks.findings import Checked, Finding
from flyleg_envs.checks.fitting.ensemble import FittedLeg, fit_foreleg

__all__ = ["Checked", "Finding", "FittedLeg", "check_model", "fit_foreleg"]
