"""The paper's own MJCF, as an independent reference."""

import mujoco

LANDMARK_BODIES = ("LFFemur", "LFTibia", "LFTarsus1", "LFTarsus5")
MJCF = "released/best_combined_arm_damping_stiff_cvt3.xml"


def landmarks(data):
    """Body origins from the thorax–coxa joint, in the thorax's frame."""
    axes = data.body("Thorax").xmat.reshape(3, 3)
    return [(data.body(name).xpos - data.body("LFCoxa").xpos) @ axes for name in LANDMARK_BODIES]


def without_contacts(folder):
    model = mujoco.MjModel.from_xml_path(str(folder / MJCF))
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    return model
