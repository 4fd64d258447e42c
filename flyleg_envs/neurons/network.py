"""A network of rate units between the proprioceptors and the motor neurons."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np
from scipy import sparse

from flyleg_envs import perturbations as p
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.tables.edges import Time, read_cells, read_edges
from flyleg_envs.task.perturber import driven
from flyleg_envs.values import Finite, NonNegative, declared

INTERNEURON = "interneuron"


@dataclass(frozen=True, eq=False)
class Network:
    """Rate units and their synapses, to give `simulate` as its `controller`. Make one with `read`.

    A cell's rate r, in Hz, follows

        time_constant dr/dt = clip(base + gain (synapses @ r) - threshold, 0, 200) - r

    `base` is a motor neuron's resting rate, 200 Hz times a sensory cell's response, and 0 for an
    interneuron. Each cell starts there. A sensory cell has no threshold and no lag of its own.

    - `cells`: the ids, as text.
    - `names`: for each that is mapped, the name of our sense or motor neuron.
    - `synapses`: a sparse array (post, pre) of counts, which are negative where they inhibit.
    - `gain`, `threshold` in Hz and `time_constant` in s: one number, or one for each cell.
    - `notes`: on how it was read.

    It keeps no state. For a changed copy, use `dataclasses.replace`.
    """

    cells: tuple[str, ...]
    names: Mapping[str, str]
    synapses: sparse.csr_array
    gain: np.ndarray | float
    threshold: np.ndarray | float
    time_constant: np.ndarray | float
    notes: tuple[str, ...] = ()

    @classmethod
    @declared
    def read(
        cls,
        edges: PathLike,
        cells: PathLike | None = None,
        *,
        gain: NonNegative = 0.01,
        threshold: Finite = 0.0,
        time_constant: Time = 0.005,
    ) -> "Network":
        """Read a table of `pre`, `post`, `synapses`, and `sign` or `transmitter`.

        The columns may also be named as neuPrint, FlyWire's Codex or CAVE name them. Rows of one
        pair add up. Acetylcholine excites. GABA, glutamate and histamine are assumed to inhibit,
        and dopamine, serotonin and octopamine to do nothing.

        A cell with the name of a sense or a motor neuron is that one, and any other is an
        interneuron. `cells` is a table that gives a `cell` such a `name`, its `transmitter`, or
        its own `gain`, `threshold` or `time_constant`, in place of any given elsewhere. The
        defaults are assumed: through 100 synapses, a cell passes on its whole rate.
        """
        known = {} if cells is None else read_cells(Path(cells).expanduser())
        ids, synapses, notes = read_edges(Path(edges).expanduser(), known)
        names = {cell: row.name for cell, row in known.items() if row.name}
        if absent := sorted({x for x, row in known.items() if row.name or row.properties} - {*ids}):
            notes += (f"Listed cells with no connection: {len(absent)}, such as {absent[0]}.",)
        rows = [known[cell].properties if cell in known else {} for cell in ids]
        usual = {"gain": gain, "threshold": threshold, "time_constant": time_constant}
        values = {x: np.array([row.get(x, usual[x]) for row in rows]) for x in usual}
        return cls(ids, names, synapses, notes=notes, **values)


class Running:
    """A network as the controller of one simulation. `rates` has a row of Hz for each call."""

    def __init__(
        self,
        network: Network,
        stage: MotorNeurons,
        senses: Sequence[str],
        rest: np.ndarray,
        perturbations: Sequence[p.Perturbation],
    ) -> None:
        self._network, self._most, self._perturbations = network, stage.max_rate, perturbations
        roles = np.array(_roles(network, {*senses, *stage.names}))
        self._sensory, self._motor = (np.isin(roles, x) for x in (senses, stage.names))
        self._senses, self._neurons = roles[self._sensory].tolist(), roles[self._motor].tolist()
        if not network.synapses[self._motor].count_nonzero():
            raise ValueError(
                "The network reaches no motor neuron. Give its cells names such as "
                f"{stage.names[-1]}, or map them to those in a table of `cell` and `name`."
            )
        if twice := [x for x in self._neurons if self._neurons.count(x) > 1]:
            raise ValueError(f"Several cells are the motor neuron {twice[0]}. Map only one to it.")
        deaf = "No cell of the network is a proprioceptor, so it has no feedback."
        self.notes = network.notes + (() if self._senses else (deaf,))
        self._base = np.zeros(len(roles))
        self._base[self._motor] = self._most * rest[[*map(stage.names.index, self._neurons)]]
        self._state = self._base.copy()
        self._follow = np.where(self._sensory, 1.0, -np.expm1(-CONTROL_DT / network.time_constant))
        self._threshold = np.where(self._sensory, 0.0, network.threshold)
        # The rig aims at senses by our names. A motor neuron's synapses must feel it here too.
        aliases = np.where(self._motor & (roles != network.cells), roles, "")
        labels = np.where(np.isin(network.cells, senses), "", network.cells)
        self.targets = {*labels, *aliases} - {""}  # of `Silence` and `Activate`
        self._aimed = [(np.isin(x, p.aimed_at(perturbations)), x) for x in (labels, aliases)]
        self.cells = network.cells
        self.rates: list[np.ndarray] = []

    def __call__(self, time: float, senses: Mapping[str, float]) -> dict[str, float]:
        """One step. Each cell hears the others' rates of the step before."""
        network, step = self._network, len(self.rates)
        self._base[self._sensory] = self._most * np.array([senses[x] for x in self._senses])
        heard = network.synapses @ (self._output if step else self._perturbed(self._base, 0))
        target = (self._base + network.gain * heard - self._threshold).clip(0.0, self._most)
        self._state += self._follow * (target - self._state)
        self._output: np.ndarray = self._perturbed(self._state, step)
        self.rates.append(self._output.astype(np.float32))
        return dict(zip(self._neurons, self._output[self._motor].tolist(), strict=True))

    def _perturbed(self, rates: np.ndarray, step: int) -> np.ndarray:
        levels = rates / self._most
        for at, names in self._aimed:
            levels[at] = driven(self._perturbations, levels[at], names[at].tolist(), step)
        return self._most * levels.clip(0.0, 1.0)


def _roles(network: Network, ours: Collection[str]) -> list[str]:
    """Each cell's name among ours, or else its id. A name that is nearly one of ours is refused."""
    stems = {_stem(name): name for name in sorted(ours)}
    for cell, name in network.names.items():
        if name not in ours and name != INTERNEURON:
            raise ValueError(
                f"{cell} is mapped to {name}, which is no sense or motor neuron of this model. "
                f"Give one such as {get_close_matches(name, ours, 1, 0)[0]}, or {INTERNEURON}."
            )
    others = {_stem(x): x for x in network.cells if x not in ours and x not in network.names}
    for stem, cell in others.items():
        if get_close_matches(stem, stems, 1, 0.85):
            raise ValueError(
                f"The network has {cell}, which is no sense or motor neuron of this model, but is "
                f"close to {get_close_matches(cell.lower(), ours, 1, 0)[0]}. Correct it, or give "
                f"it the name {INTERNEURON} in the table of cells."
            )
    return [network.names.get(cell, cell) for cell in network.cells]


def _stem(name: str) -> str:
    """Without its leg, case, punctuation, number, and the words that stand for a number."""
    return re.sub(r"^[lr][fmh][\W_]|slow|intermediate|fast|[\W\d_]", "", name.lower())
