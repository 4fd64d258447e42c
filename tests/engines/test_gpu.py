"""The CUDA kernels against MuJoCo: on a GPU if there is one, and always as C++ on the processor."""

import ctypes
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector

from flyleg_envs import make_differentiable
from flyleg_envs.engines import make_engine
from flyleg_envs.task import streams
from flyleg_envs.tracing.memory import write
from tests.engines.trees import random_chain, random_tree
from tests.task import own_tasks

torch = pytest.importorskip("torch")
pytest.importorskip("cuda.bindings")
from flyleg_envs.tracing import gpu  # noqa: E402

WALK = "FlyLegTrack-Walk-v0"
ROUNDS_TO_ONE = 14_817_372  # the first such draw from seed 0
AS_CPP = """
#include <cmath>
using namespace std;
#define __global__
#define __launch_bounds__(threads, blocks)
static struct { int x; } blockIdx, blockDim, threadIdx;
static unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
KERNEL
extern "C" void launch(int blocks, Arguments** arguments) {
  for (blockDim.x = THREADS, blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++)
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) run(**arguments);
}
"""
sources = []


@cache
def on_the_processor(source):
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, hashlib.sha256(source.encode()).hexdigest() + ".so")
        text = AS_CPP.replace("THREADS", str(gpu.THREADS)).replace("KERNEL", source)
        command = ["g++", "-shared", "-fPIC", "-w", "-x", "c++", "-", "-o", library]
        subprocess.run(command, input=text, text=True, check=True)
        launch = ctypes.CDLL(library).launch
    launch.argtypes = ctypes.c_int, ctypes.c_void_p
    return launch


class Emulated(gpu.Gpu):
    """All of the GPU's path but the driver: its tensors are the host's, and g++ is its compiler."""

    def __init__(self, name, gradients=False):
        gpu.Device.__init__(self, gradients=gradients)
        self._device = torch.device("cpu")

    def _load(self, source):
        sources.append(source)
        return on_the_processor(source)


@pytest.fixture(params=["emulated", "real"])
def device(request, monkeypatch):
    if request.param == "real":
        if not torch.cuda.is_available():
            pytest.skip("needs a GPU")
        return "cuda"
    if sys.platform != "linux" or not shutil.which("g++"):
        pytest.skip("needs g++")
    monkeypatch.setattr(gpu, "Gpu", Emulated)
    monkeypatch.setattr(torch.Tensor, "__array__", refuse_numpy)
    return "cpu"


def refuse_numpy(*_, **__):
    raise TypeError("can't convert cuda:0 device type tensor to numpy")


def actions(envs, steps):
    shape = (steps, *envs.action_space.shape)
    return np.random.default_rng(0).random(shape, dtype=np.float32) ** 2


@pytest.mark.parametrize(
    ("env_id", "mode"),
    [
        ("FlyLegTrack-Library-v0", AutoresetMode.NEXT_STEP),
        (own_tasks.IDS[2], AutoresetMode.SAME_STEP),
    ],
)
def test_it_gives_mujocos_episodes_in_tensors(device, env_id, mode):
    shared = {"autoreset_mode": mode, "max_episode_steps": 15}
    ours = gym.make_vec(env_id, 5, device="cuda", **shared)
    theirs = gym.make_vec(env_id, 5, engine="mujoco", **shared)
    np.testing.assert_allclose(
        ours.reset(seed=0)[0].cpu().numpy(), theirs.reset(seed=0)[0], atol=1e-6
    )
    for step, action in enumerate(actions(ours, 40)):
        *results, info = ours.step(torch.as_tensor(action, device=device))
        *expected, wanted = theirs.step(action)
        for tensor, array in zip(results, expected, strict=True):
            assert tensor.device.type == device and tensor.is_contiguous()
            np.testing.assert_allclose(tensor.cpu().numpy(), array, rtol=1e-6, atol=1e-6)
        for key in wanted.keys() - {"final_obs", "final_info"}:
            np.testing.assert_allclose(info[key].cpu().numpy(), wanted[key], atol=1e-6)
        for member in np.flatnonzero(wanted.get("_final_obs", False)):
            last = info["final_obs"][member].cpu().numpy()
            np.testing.assert_allclose(last, wanted["final_obs"][member], atol=1e-5)
        np.testing.assert_allclose(ours.get_state().qpos, theirs.get_state().qpos, atol=1e-8)
        if step == 20:
            ours.set_state(ours.get_state())


def test_single_precision_follows_mujoco_and_a_bad_action_ends_its_episode(device):
    ours = gym.make_vec(WALK, 70, device="cuda", precision="single")
    theirs = gym.make_vec(WALK, 70, engine="mujoco")
    for envs in ours, theirs:
        envs.reset(seed=0, options={"frame": np.arange(70)})
    for action in actions(ours, 10):
        results, expected = ours.step(action), theirs.step(action)
    assert results[1].dtype == torch.float32
    np.testing.assert_allclose(results[1].cpu().numpy(), expected[1], atol=1e-4)
    action[66, 3] = np.nan
    assert ours.step(action)[4]["diverged"].nonzero().tolist() == [[66]]


def test_it_has_motor_neurons_and_proprioceptors(device):
    shared = {"model": "physiological", "actions": "motor_neurons", "senses": "proprioceptors"}
    shared |= {"max_episode_steps": 8}
    ours = gym.make_vec(WALK, 2, device="cuda", **shared)
    theirs = gym.make_vec(WALK, 2, engine="mujoco", **shared)
    np.testing.assert_allclose(
        ours.reset(seed=0)[0].cpu().numpy(), theirs.reset(seed=0)[0], atol=1e-6
    )
    for action in actions(ours, 17):
        np.testing.assert_allclose(
            ours.step(action)[0].cpu().numpy(), theirs.step(action)[0], atol=1e-5
        )


@pytest.mark.parametrize("on_host", [False, True])
def test_its_gradients_are_the_processors(device, on_host):
    def gradient(name, where):
        envs = make_differentiable(WALK, 3, device=name)
        action = torch.full((3, 15), 0.3, device=where, requires_grad=True)
        stiffness = torch.full((7,), 0.4, device=where, requires_grad=True)
        envs.vary(jnt_stiffness=stiffness)
        envs.reset(seed=0)
        sum(envs.step(action)[1].sum() for _ in range(3)).backward()
        return np.append(action.grad.cpu().numpy(), stiffness.grad.cpu().numpy())

    expected = gradient("cpu", "cpu")
    assert np.median(np.abs(expected)) > 1e-3
    found = gradient("cuda", "cpu" if on_host else device)
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-8)


def test_a_gap_in_the_loss_shows_in_every_earlier_gradient(device):
    envs = make_differentiable(WALK, 3, device="cuda")
    action = torch.full((3, 15), 0.3, device=device, requires_grad=True)
    envs.vary(jnt_stiffness=torch.full((7,), 0.4))  # as above, so that no more is compiled
    envs.reset(seed=0)
    envs.step(action)
    (envs.step(action.detach())[1] * torch.tensor([1, 1, np.nan], device=device)).sum().backward()
    assert action.grad.isnan().all()


def test_the_wrappers_that_the_manual_names_work_on_tensors(device):
    plain = gym.make_vec(WALK, 70, device="cuda", precision="single")
    wrapped = vector.TransformAction(plain, torch.sigmoid)
    wrapped = vector.TransformReward(vector.TransformObservation(wrapped, torch.neg), torch.log)
    action = torch.zeros((70, 15), device=device)
    plain.reset(seed=0)
    observation, reward, *_ = plain.step(action + 0.5)
    wrapped.reset(seed=0)
    torch.testing.assert_close(wrapped.step(action)[:2], (-observation, reward.log()))


def test_an_engine_takes_the_gpus_tensors(device):
    model, stiffness = random_chain(1), np.array([[0.5], [2.0]])
    angles = []
    for engine, given in (
        (make_engine(model, 3, device="cuda"), partial(torch.tensor, device=device)),
        (make_engine(model, 3, "mujoco"), np.array),
    ):
        engine.prescribe([0])
        engine.vary(given([0, 2]), jnt_stiffness=given(stiffness))
        engine.step(given(np.full((3, model.nu), 0.3)), given(np.array([[100.0], [0], [-100]])))
        angles.append(engine.get_state()["qpos"])
    assert np.ptp(angles[1][:, 0]) > 1e-4
    np.testing.assert_allclose(*angles, atol=1e-9)


def test_a_free_tree_on_the_ground_moves_as_in_mujoco(device):
    engines = (
        make_engine(random_tree(3), 8, device="cuda"),
        make_engine(random_tree(3), 8, "mujoco"),
    )
    for engine in engines:
        engine.qvel[:] = engine.device.array(np.random.default_rng(0).normal(size=(8, 11)))
        for _ in range(4):
            engine.push({"b1": [3.0, 0.0, -50.0]})
            engine.step(0.4)
    ours, theirs = (engine.get_state() for engine in engines)
    assert theirs["contact_force"].any()
    for name, values in ours.items():
        np.testing.assert_allclose(values, theirs[name], 1e-8, 1e-8, err_msg=name)
    if device == "cpu":
        assert gpu.to_cubin(max(sources[-4:], key=len), "sm_90")[0].startswith(b"\x7fELF")


def test_a_fraction_that_single_precision_would_round_to_one_stays_below_it(device):
    generator = np.random.default_rng(0)
    generator.bit_generator.advance(ROUNDS_TO_ONE)
    own = gpu.Gpu("cuda")
    words, drawn = own.array([streams.to_words(generator)]), own.zeros((1,), "float32")
    own.compile(lambda: write(drawn, streams.Random(words).random()), "float32")(0, 1)
    assert np.float32(generator.random()) == 1 and 1 - 1e-7 < drawn.item() < 1


def test_nvrtc_compiles_every_kernel_and_gives_the_backward_one_its_registers(monkeypatch):
    monkeypatch.setattr(gpu, "Gpu", Emulated)
    monkeypatch.setattr(sys.modules[__name__], "on_the_processor", lambda source: lambda *_: None)
    sources.clear()
    envs = make_differentiable(own_tasks.IDS[2], 64, device="cuda", precision="single")
    envs.reset(seed=0)
    action = torch.zeros(envs.action_space.shape, requires_grad=True)
    envs.step(action)[1].sum().backward()
    assert len(sources) >= 7
    compiled = {source: gpu.to_cubin(source, "sm_90") for source in set(sources)}
    assert all(cubin.startswith(b"\x7fELF") for cubin, _ in compiled.values())
    _, report = compiled[max(sources, key=len)]
    print(report)
    assert int(re.search(r"Used (\d+) registers", report)[1]) > 200
    assert int(re.search(r"(\d+) bytes spill stores", report)[1]) < 6000
    with pytest.raises(RuntimeError, match="NVRTC cannot compile"):
        gpu.to_cubin(sources[0] + "}", "sm_90")


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_without_a_gpu_it_says_so():
    with pytest.raises(RuntimeError, match=r"^There is no GPU 'cuda'.*device=\"cpu\".*$"):
        gym.make_vec(WALK, 2, device="cuda")
