"""Networks of rate units: their tables, their equation, and the measured reflex."""

import csv
import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

from flyleg_envs import perturbations as p
from flyleg_envs.control import Network, Ramp, simulate
from tests.control.test_preparations import FAST, SLOW
from tests.motion.savings import SAVINGS

A, B, C = "720575940621039145", "720575940621039146", "648518346481857725"
HEADER = "pre,post,synapses,sign\n"
STILL = {"hold": "all", "pose": {"tibia_pitch": 2.2}, "settle": 0, "duration": 0.1}


def read(edges, cells=None, **options):
    Path("edges.csv").write_text(edges)
    Path("cells.csv").write_text(cells or "")
    return Network.read("edges.csv", cells and "cells.csv", **options)


@pytest.mark.parametrize(
    ("edges", "cells"),
    [
        (f"{HEADER}{A},{B},2,+\n{B},{C},1,-1\n{A},{B},1,1\n", None),
        (
            "pre_root_id,post_root_id,neuropil,syn_count,nt_type\n"
            f"{A},{B},AL_L,2,ACH\n{A},{B},AL_R,1,ACH\n{B},{C},AL_L,1,GLUT\n{C},{A},AL_L,9,DA\n",
            None,
        ),
        (
            f",bodyId_pre,bodyId_post,weight\n0,{A},{B},3\n1,{B},{C},1\n",
            f"bodyId,type,consensusNt\n{A},x,acetylcholine\n{B},y,gaba\n{C},z,unclear\n",
        ),
        (
            "id,pre_pt_root_id,post_pt_root_id,size\n"
            + "".join(f"7,{x},{y},120\n" for x, y in [(A, B)] * 3 + [(B, C), (0, A)]),
            f"pt_root_id,sign\n{A},1\n{B},-1\n",
        ),
    ],
)
def test_the_tables_of_each_tool(edges, cells):
    network = read(edges, cells)
    assert network.cells == (A, B, C) and len(network.notes) == ("DA" in edges)
    assert network.synapses.toarray().tolist() == [[0, 0, 0], [3, 0, 0], [0, -1, 0]]


@pytest.mark.parametrize("saving", ["semicolons", "decimal commas", "utf-16"])
def test_tables_as_people_save_them(saving):
    Path("e.csv").write_bytes(SAVINGS[saving](f"{HEADER}{A},{B},2.5,GABA\n{B},{A},1,ACh\n"))
    Path("c.csv").write_bytes(SAVINGS[saving](f"cell,name,time constant (ms)\n{B},{FAST},12.5\n"))
    network = Network.read("e.csv", "c.csv")
    assert network.synapses[1, 0] == -2.5 and network.names == {B: FAST}
    assert network.time_constant.tolist() == [0.005, 0.0125]


@pytest.mark.parametrize(
    ("row", "cells", "message"),
    [
        (f"7.2E+17,{A},1,1", None, "line 3.*rounded"),
        (f"{A},7.205759406210391e17,1,1", None, "line 3.*rounded"),
        (f"720575940621039000,{A},1,1", None, "line 3.*rounded"),
        (f"{A},{B},1,1", "cell,name\n720575940621039000,club_1\n", "cells.csv, line 2.*rounded"),
        (f"{A},{B},1,unclear", None, "line 3.*'unclear'"),
        (f"{A},{B},1,", None, "line 3.*not given"),
        (f"{A},{B},-4,1", None, "line 3.*0 or more"),
        (f"{A},,1,1", None, "line 3 lacks"),
        (f"{A},{B},1,1", f"cell,time_constant\n{A},20\n", "line 2.*a time in s"),
        (f"{A},{B},1,1", f"cell,name\n{A},club_1\n{A},club_2\n", "also in cells.csv, line 2"),
        (f"{A},{B},1,1", f"cell,name\n{A},club_9\n", "no sense or motor neuron"),
        (f"{A},{B},1,1", f"cell,name\n{B},{FAST}\n", "Several cells"),
        (f"{A},tibia_flexer_fast,1,1", None, f"close to {FAST}"),
        (f"{A},tibia_extensor,1,1", None, "close to tibia_extensor_"),
        (f"lf_club_1,{A},1,1", None, "close to club_1"),
        (f"Claw flexion 1,{A},1,1", None, "close to claw_flexion_1"),
    ],
)
def test_what_is_refused(row, cells, message):
    with pytest.raises(ValueError, match=message):
        simulate(controller=read(f"{HEADER}{A},{FAST},1,1\n{row}\n", cells), **STILL)


def test_a_network_must_reach_a_motor_neuron():
    network = read(f"{HEADER}{A},{B},1,1\n")
    with pytest.raises(ValueError, match="reaches no motor neuron"):
        simulate(controller=network)


def test_one_rounded_id_is_found_among_many_true_ones():
    ids = [str(int(A) + x) for x in np.random.default_rng(0).choice(10**7, 3000, replace=False)]
    assert any(x.endswith("000") for x in ids)
    edges = HEADER + "".join(f"{x},{y},1,1\n" for x, y in zip(ids, np.roll(ids, 1), strict=True))
    cells, cut = "cell,sign\n" + "".join(f"{x},1\n" for x in ids), ids[0][:15] + "000"
    assert len(read(edges, cells).cells) == 3000
    for tables, place in (
        ((edges + f"{ids[1]},{cut},1,1\n",), "edges.csv, line 3002"),
        ((edges.replace(ids[0], cut), cells), "edges.csv, line 2"),
        ((edges, cells.replace(ids[0], cut)), "cells.csv, line 2"),
    ):
        with pytest.raises(ValueError, match=f"{place}: the id {cut} looks rounded"):
            read(*tables)


def test_summed_rows_of_cave_are_not_taken_for_one_synapse_each():
    with pytest.raises(ValueError, match="no column named synapses"):
        read(f"pre_pt_root_id,post_pt_root_id,size,sign\n{A},{B},30,1\n{B},{C},9,1\n")


def test_the_table_of_cells_has_the_last_word_on_a_transmitter():
    network = read(f"{HEADER}{A},{B},2,GLUT\n{B},{A},3,unclear\n", f"cell,sign\n{A},1\n{B},-1\n")
    assert network.synapses.toarray().tolist() == [[0, -3], [2, 0]]


def test_a_gain_at_which_nothing_happens_gets_a_note():
    network = read(f"{HEADER}claw_flexion_1,{A},5,1\n{A},{SLOW},5,1\n")
    assert "more gain" in simulate(controller=network, **STILL).notes[0]


def test_the_cells_follow_their_equation_and_can_be_silenced_and_activated():
    edges = f"{HEADER}{A},club_in,50,1\nclub_in,{FAST},30,1\nclub_in,{B},20,-1\n"
    cells = f"cell,name,threshold,time_constant\n{A},claw_flexion_1,,\n{B},{SLOW},,\n"
    network = read(edges, cells + "club_in,interneuron,5,0.02\n")
    run = simulate(controller=network, **STILL)
    sensed = 200 * (2.2 - np.radians(100)) / (np.pi / 2)
    middle = (0.5 * sensed - 5) * -np.expm1(-(run.time + 0.002) / 0.02)
    np.testing.assert_allclose(run.cells["club_in"], middle, rtol=1e-5)
    assert run.rates[FAST][-1] == pytest.approx(0.3 * middle[-1], rel=0.01)
    assert run.rates[SLOW][-1] == pytest.approx(30 - 0.2 * middle[-1], rel=0.01)
    np.testing.assert_array_equal(simulate(controller=network, **STILL).act, run.act)

    def fast(*changes):
        return simulate(controller=network, perturbations=changes, **STILL).rates[FAST][-1]

    assert fast(p.Silence(A)) == fast(p.Silence(("claw_flexion_1", "tibia_extensor"))) == 0
    for name in "club_in", FAST:
        assert fast(p.Silence(name, 0.5)) == pytest.approx(run.rates[FAST][-1] / 2, rel=1e-3)
    assert fast(p.Activate("club_in", 0.5, start=0.02)) == pytest.approx(30, rel=1e-3)
    np.testing.assert_allclose(simulate(rates=run.save("run.csv"), **STILL).act, run.act, atol=1e-5)


def test_the_command_runs_a_network(flyleg):
    network = read(f"{HEADER}claw_flexion_1,{A},50,1\n", f"cell,name\n{A},{FAST}\n", gain=0.002)
    words = "--network", "edges.csv", "--cells", "cells.csv", "--gain", "0.002", "--json"
    assert json.loads(flyleg("simulate", *words)) == simulate(controller=network).summary()
    assert "Add --network" in flyleg("simulate", "--gain", "1", fails=True)


def test_the_measured_wiring_resists_flexion_and_extension(reference_data):
    path = reference_data / "sensory_to_motor.csv"
    rows = list(csv.DictReader(path.read_text().splitlines()))
    senses = {"CO_claw_ext": "claw_extension_1", "CO_hook_ext": "hook_extension_2"}
    senses |= {"CO_claw_flx": "claw_flexion_1", "CO_hook_flx": "hook_flexion_2"}
    names = {x["pre_id"]: senses[x["pre_type"]] for x in rows if x["pre_type"] in senses}
    # The ranks of motor_neurons.csv, in our order of size. Within a rank, any order will do.
    for muscle, pool, ranks in (
        ("tibia_extensor", "tibia_extensor", {"seti": "slow", "feti": "fast"}),
        (
            "main_tibia_flexor",
            "tibia_flexor",
            {"0": "1 2", "2": "intermediate", "3": "4", "4": "fast"},
        ),
        (
            "auxiliary_tibia_flexor",
            "accessory_tibia_flexor",
            {"A1": "1 2", "Bslow": "slow 8 9", "A2": "5 6 7", "E": "10"},
        ),
    ):
        for rank, ours in ranks.items():
            ids = {
                x["post_id"] for x in rows if (x["post_muscle"], x["post_rank"]) == (muscle, rank)
            }
            names |= {x: f"{pool}_{y}" for x, y in zip(sorted(ids), ours.split(), strict=True)}
    Path("cells.csv").write_text("cell,name\n" + "".join(f"{x},{y}\n" for x, y in names.items()))
    network = Network.read(path, "cells.csv", gain=0.0003)
    assert network.synapses.sum() == 5103 and network.synapses.nnz == 455

    def resistance(network, *changes):
        rig = STILL | {"pose": {"tibia_pitch": 1.75}, "duration": 0.2, "perturbations": changes}
        rig["settle"] = 0.05
        runs = [
            simulate(controller=network, impose=Ramp("tibia_pitch", x, 0.01, 0.1), **rig)
            for x in (0.5, -0.5)
        ]
        return np.array([x.imposed_torque[-1] - x.imposed_torque[0] for x in runs]) * (1, -1)

    def shuffled(seed):
        edges = network.synapses.tocoo()
        pre = np.random.default_rng(seed).permutation(edges.col)
        synapses = type(edges)((edges.data, (edges.row, pre)), edges.shape).tocsr()
        return resistance(dataclasses.replace(network, synapses=synapses))

    measured, cut = resistance(network), resistance(network, p.Silence(tuple(senses.values())))
    shuffles = np.array([shuffled(seed) for seed in range(5)])
    print("RESULT", measured, cut, shuffles.mean(0), shuffles.max(0))
    assert (measured > 1.5 * cut).all() and (cut > 0).all() and (measured > shuffles).all()
