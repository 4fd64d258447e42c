"""Which models the compiled engine simulates exactly as MuJoCo does."""

import copy

import mujoco
import numpy as np

from flyleg_envs.model.columns import LMAX, LMIN
from flyleg_envs.model.contacts import pairs, spheres
from flyleg_envs.model.limb import is_muscle

_JOINTS = int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_FREE)
_WRAPS = int(mujoco.mjtWrap.mjWRAP_SITE), int(mujoco.mjtWrap.mjWRAP_JOINT)
_INTEGRATORS = int(mujoco.mjtIntegrator.mjINT_EULER), int(mujoco.mjtIntegrator.mjINT_DISCRETE)

# Flags that change nothing in a model that passes the other checks.
_HARMLESS_FLAGS = {
    *("CONTACT", "EQUALITY", "FRICTIONLOSS", "WARMSTART", "FILTERPARENT", "SENSOR", "MIDPHASE"),
    *("AUTORESET", "NATIVECCD", "ISLAND", "MULTICCD", "ENERGY", "FWDINV", "INVDISCRETE"),
}

# Model fields that must be zero throughout, by the feature that they stand for.
_ABSENT = {
    "equality constraints": ("neq",),
    "flexes": ("nflex",),
    "plugins": ("nplugin",),
    "mocap bodies": ("nmocap",),
    "plastic springs": ("nplastic",),
    "gravity compensation": ("body_gravcomp",),
    "joint friction": ("dof_frictionloss",),
    "nonlinear joint springs or dampers": ("jnt_stiffnesspoly", "dof_dampingpoly"),
    "joint limit margins": ("jnt_margin",),
    "force limits": ("jnt_actfrclimited", "tendon_actfrclimited", "actuator_forcelimited"),
    "tendon limits": ("tendon_limited",),
    "tendon friction": ("tendon_frictionloss", "ncap"),
    "tendon stiffness": ("tendon_stiffness", "tendon_stiffnesspoly"),
    "tendon damping": ("tendon_damping", "tendon_dampingpoly"),
    "tendon armature": ("tendon_armature",),
    "activation limits": ("actuator_actlimited",),
    "actearly": ("actuator_actearly",),
    "actuator armature or damping": (
        "actuator_armature",
        "actuator_damping",
        "actuator_dampingpoly",
    ),
    "actuator delays": ("actuator_delay",),
}


def unsupported_features(model: mujoco.MjModel, stepped: bool = True) -> list[str]:
    """The names of the model's features that the compiled engine does not implement.

    If it is not to be `stepped`, the settings of its integrator and its solver do not count, and
    any contact does, since only a step finds its force.
    """
    option, limited = model.opt, model.jnt_limited.astype(bool)
    all_muscles = is_muscle(model).all()
    on_tendon = model.actuator_trntype == mujoco.mjtTrn.mjTRN_TENDON
    curves_fit = curves_supported(model.actuator_gainprm, model.actuator_biasprm)
    present: dict[str, object] = {
        "ball or slide joints": not np.isin(model.jnt_type, _JOINTS).all(),
        **_of_free_joints(model),
        **(_of_contacts(model) if stepped else {"contacts": pairs(model) or _has_pairs(model)}),
        "actuators other than muscles": not all_muscles,
        "muscles that are not on a tendon": not on_tendon.all(),
        "muscle gears other than 1": (model.actuator_gear[:, 0] != 1).any(),
        "wrapping or pulleys": not np.isin(model.wrap_type, _WRAPS).all(),
        "muscle curves without lmin < 1 < lmax": all_muscles and not curves_fit,
        "fluid forces (density, viscosity)": option.density or option.viscosity,
        "disabled actuator groups": option.disableactuator,
    }
    if stepped:
        integrator = mujoco.mjtIntegrator(option.integrator)
        solver = mujoco.mjtSolver(option.solver)
        iterations = min(option.iterations, option.ls_iterations)
        present |= {
            "a joint limit whose solimp power is not 2": (model.jnt_solimp[limited, 4] != 2).any(),
            "a joint limit whose solref is not positive": (model.jnt_solref[limited] <= 0).any(),
            f"the integrator {_name(integrator)}": option.integrator not in _INTEGRATORS,
            f"the solver {_name(solver)}": solver != mujoco.mjtSolver.mjSOL_NEWTON,
            "a solver stopped early (iterations, tolerance)": (
                iterations < 20 or option.tolerance > 1e-8
            ),
            "noslip iterations": option.noslip_iterations,
        }
    for feature, fields in _ABSENT.items():
        present[feature] = any(np.any(getattr(model, field)) for field in fields)
    for flags, bits in (
        (option.disableflags, mujoco.mjtDisableBit),
        (option.enableflags, mujoco.mjtEnableBit),
    ):
        for name, bit in bits.__members__.items():
            if not name.startswith("mjN") and _name(bit) not in _HARMLESS_FLAGS:
                present[f"the flag {_name(bit).lower()}"] = flags & int(bit)
    return [feature for feature, found in present.items() if found]


def curves_supported(gain: np.ndarray, bias: np.ndarray) -> bool:
    active = (gain[..., LMIN] < 1) & (gain[..., LMAX] > 1)
    return bool(active.all() and (bias[..., LMAX] > 1).all())


def _of_contacts(model: mujoco.MjModel) -> dict[str, object]:
    touching, option = pairs(model), model.opt
    if not touching:
        return {"contacts of explicit pairs": _has_pairs(model)}
    geoms = sorted({geom for pair in touching for geom in pair})
    deciding = [pair.deciding(model) for pair in touching]
    others = not all(pair.is_sphere_on_floor(model) for pair in touching)
    shaping = ("margin", "gap", "adhesion", "surfacevel")
    balls = spheres(model)
    shifting, turning = model.body_invweight0[model.geom_bodyid[balls]].T
    return {
        "contacts other than of a sphere with a plane": others,
        "contacts of explicit pairs, or excluded ones": model.npair or model.nexclude,
        "contacts whose condim is not 3": any(model.geom_condim[x].max() != 3 for x in deciding),
        # MuJoCo gives its contacts no softness, and then forces that are all but infinite.
        "a sphere on a body that only spins about its centre of mass": (
            shifting <= 1e-6 * turning * model.geom_size[balls, 0] ** 2
        ).any(),
        "geoms that were edited with no call of mujoco.mj_setConst": _has_stale_bounds(model),
        "elliptic friction cones": option.cone != mujoco.mjtCone.mjCONE_PYRAMIDAL,
        "a fricmix or solmix other than the default": option.fricmix or option.solmix,
        "a contact whose solimp power is not 2": (model.geom_solimp[geoms, 4] != 2).any(),
        "a contact whose solref is not positive": (model.geom_solref[geoms] <= 0).any(),
        **{f"a geom's {x}": getattr(model, f"geom_{x}")[geoms].any() for x in shaping},
    }


def _has_pairs(model: mujoco.MjModel) -> bool:
    return model.npair and not model.opt.disableflags & int(mujoco.mjtDisableBit.mjDSBL_CONTACT)


def _has_stale_bounds(model: mujoco.MjModel) -> bool:
    """Whether MuJoCo would look for contacts by the geoms as they once were, and miss some."""
    fresh = copy.copy(model)
    mujoco.mj_setConst(fresh, mujoco.MjData(fresh))
    fields = "geom_rbound", "bvh_aabb", "body_contype", "body_conaffinity"
    return not all(np.allclose(getattr(model, x), getattr(fresh, x), 1e-9, 1e-9) for x in fields)


def _of_free_joints(model: mujoco.MjModel) -> dict[str, object]:
    free = model.jnt_type == mujoco.mjtJoint.mjJNT_FREE
    tree = np.where(np.isin(model.body_rootid, model.jnt_bodyid[free]), model.body_rootid, 0)
    on_sites = model.wrap_type == mujoco.mjtWrap.mjWRAP_SITE
    trees = tree[model.site_bodyid[model.wrap_objid[on_sites]]]
    tendons = np.repeat(np.arange(model.ntendon), model.tendon_num)[on_sites]
    last_dofs = model.jnt_dofadr[free] + 5
    return {
        "a spring on a free joint": model.jnt_stiffness[free].any(),
        "a tendon across a free joint": ((np.diff(trees) != 0) & (np.diff(tendons) == 0)).any(),
        "a free body with no hinges": not np.isin(last_dofs, model.dof_parentid).all(),
    }


def _name(member: mujoco.mjtIntegrator | mujoco.mjtSolver | mujoco.mjtDisableBit) -> str:
    return member.name.partition("_")[2]
