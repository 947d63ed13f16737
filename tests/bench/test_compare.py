"""The scripts that compare stencl with other libraries."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import ndimage

import chart
import sweep_chart
import tables
from first_calls import COMMANDS
from peers.errors import WrongResultError
from peers.ndimage import hessian_way
from peers.problems import problem_named
from peers.registry import GROUPS
from results import Results

SCRIPTS = Path(chart.__file__).parent


def compare(folder, *arguments, **environment):
    saved = folder / "results.json"
    command = [sys.executable, SCRIPTS / "compare.py", "cpu", "--quick", "--json", saved]
    done = subprocess.run(
        [*command, "--stencl", os.environ["STENCL_COMMAND"], "--device", "host", *arguments],
        capture_output=True,
        text=True,
        check=False,
        env=os.environ | environment,
    )
    return done, Results(json.loads(saved.read_text()))


def test_peers_get_the_same_workloads_as_stencl(tmp_path):
    done, results = compare(tmp_path, "--only", "core,gaussian", "--peers", "scipy,numpy")
    assert done.returncode == 0, done.stderr
    for name in results.workloads("core") + results.workloads("gaussian"):
        assert results.row("SciPy", name)["shape"] == results.row("host", name)["shape"]
        assert {way["status"] for way in results.row("SciPy", name)["tried"]} == {"ok"}
    assert "| core | stencl, host | SciPy | NumPy |" in done.stdout


def test_peers_do_the_wide_filters_and_the_sweeps(tmp_path):
    groups = ["wide", "narrow", "sigma", "kernel"]
    done, results = compare(tmp_path, "--only", ",".join(groups), "--peers", "scipy,opencv")
    assert done.returncode == 0, done.stdout
    for group in groups:
        assert results.workloads(group) == list(GROUPS[group])
        assert all(results.speedup("host", name, "SciPy") for name in GROUPS[group])
    for sweep in sweep_chart.SWEEPS:
        svg = ElementTree.fromstring(sweep_chart.draw(results, sweep))
        lengths = [len(line.get("points").split()) for line in svg.findall("{*}polyline")]
        assert lengths == [len(GROUPS[sweep])] * 3


def test_a_blur_of_another_width_or_border_is_caught():
    problem = problem_named("blur2-10", quick=True)
    assert problem.check(ndimage.gaussian_filter(problem.source(), 10, mode="nearest")) == []
    for sigma, mode in ((9, "nearest"), (10, "reflect")):
        with pytest.raises(WrongResultError):
            problem.check(ndimage.gaussian_filter(problem.source(), sigma, mode=mode))


@pytest.mark.parametrize("name", GROUPS["fused"])
def test_the_peers_have_stencls_shapes_and_a_step_too_few_is_caught(name):
    problem = problem_named(name, quick=True)
    command = [os.environ["STENCL_COMMAND"], "bench", "--quick", "--json", "--device", "host"]
    printed = subprocess.run([*command, "--only", name], capture_output=True, check=True).stdout
    assert json.loads(printed)["workloads"][0]["shape"] == list(problem.shape)
    state = tuple(problem.inputs())
    for _ in range(problem.steps):
        before, state = state, problem.step(state, np.pad, problem.mode)
    assert problem.check(state[0]) == []
    with pytest.raises(WrongResultError):
        problem.check(before[0] if problem.radius else before[0].sum())


def test_the_hessians_components_are_checked():
    problem = replace(problem_named("hessian3", quick=True), kind="components")
    output = np.zeros((6, *problem.shape), np.float32)
    hessian_way(np, ndimage, problem.source(), output)[1]()
    assert problem.check(output) == []
    with pytest.raises(WrongResultError):
        problem.check(output[::-1])


def test_one_failure_loses_nothing_else(tmp_path):
    arguments = ("--only", "lap2,poisson", "--peers", "scipy,viennacl", "--device", "opencl:99")
    done, results = compare(tmp_path, *arguments, CXX="no-such-compiler")
    assert done.returncode == 1
    assert results.speedup("host", "lap2", "SciPy") > 0
    assert results.speedup("host", "poisson2-1024", "SciPy") > 0
    assert results.speedup("host", "poisson2-1024") is None  # the fastest peer is unknown
    assert "Failed: stencl on opencl:99: exit status 1" in done.stdout
    assert "no-such-compiler" in results.row("ViennaCL", "poisson2-1024")["reason"]


def test_first_calls_are_whole_processes_with_empty_caches(tmp_path):
    cache = tmp_path / "cache"
    arguments = (
        "--only",
        "first-sobel,first-auto-*",
        "--device",
        "opencl:cpu",
        "--device",
        "cuda:99",
    )
    done, results = compare(tmp_path, *arguments, POCL_CACHE_DIR=str(cache))
    assert results.failures() == [
        'cuda:99, first-sobel: stencl: no device matches the selector "cuda:99"'
    ]
    assert not cache.exists()
    assert results.figure("opencl:cpu", "first-sobel", "of_one_line") > 0
    assert results.workloads("first")[1:] == [f"first-auto-{name}" for name in COMMANDS]
    verdicts = [line for line in done.stdout.splitlines() if line.endswith(("met |", "MISSED |"))]
    assert len(verdicts) == 2


def test_a_peer_that_computes_something_else_is_caught():
    problem = problem_named("lap2", quick=True)
    right = ndimage.laplace(problem.source(), mode="nearest")
    assert problem.check(right) == []
    assert problem.check(-right) == ["opposite sign"]
    assert problem.check(ndimage.laplace(problem.source(), mode="wrap")) == ["another border"]
    for wrong in (right / 2, right.T, right * 0, right * np.nan, right.astype(np.float64)):
        with pytest.raises(WrongResultError):
            problem.check(wrong)
    with pytest.raises(WrongResultError):
        problem_named("poisson2-1024", quick=True).check(np.zeros((64, 64)))


@pytest.fixture
def results():
    def row(name, ms, **more):
        return {"name": name, "status": "ok", "ms": ms, "shape": [8, 8], **more}

    ours = [
        row("sob2", 2, group="core", bytes=1e8, share=0.5),
        row("sob2u8", 1, group="core", bytes=9e7, share=0.9),
        row("enqueue", 0.004, group="latency", of_bare=1.25),
    ]
    device = {"device": "A <card>", "copy_gbps": 100, "quick": False, "trouble": ""}
    peer = {"version": "1", "workloads": [row("sob2", 10, how=""), row("sob2u8", 2, how="")]}
    return Results(
        {"suite": "gpu", "stencl": {"cuda": device | {"workloads": ours}}, "peers": {"NPP": peer}}
    )


@pytest.mark.parametrize(
    "line",
    [
        "| sob2 | 2 (50%) | 10 (5x) |",
        "| sob2: share of the floor | at least 90% | 50% | MISSED |",
        "| sob2u8: share of the floor | at least 80% | 90% | met |",
        "| sob2, sob2u8: speed over NPP | at least 2.5 | 2 (sob2u8) | MISSED |",
        "| enqueue: time over a bare launch's | at most 1.5 | 1.25 | met |",
        "| sob3: share of the floor | at least 75% |  | not measured |",
    ],
)
def test_the_tables_have_ratios_and_verdicts(results, line):
    assert line in tables.document(results).splitlines()


def test_a_sweep_is_drawn_on_logarithmic_axes():
    rows = [
        {"name": f"sigma-{sigma}", "group": "sigma", "status": "ok", "ms": ms, "shape": [8, 8]}
        for sigma, ms in ((1, 0.1), (10, 1), (100, 10))
    ]
    ours = {"cuda": {"device": "A <card>", "workloads": rows}}
    drawn = sweep_chart.draw(Results({"suite": "gpu", "stencl": ours, "peers": {}}), "sigma")
    dots = ElementTree.fromstring(drawn).findall("{*}circle")
    corners = (sweep_chart.LEFT, sweep_chart.BOTTOM), (sweep_chart.RIGHT, sweep_chart.TOP)
    places = [[float(dot.get("cx")), float(dot.get("cy"))] for dot in dots]
    assert places == np.linspace(*corners, 3).tolist()


def test_times_of_different_shapes_are_a_failure(results):
    assert results.failures() == []
    results.row("NPP", "sob2")["shape"] = [4, 4]
    assert results.failures() == ["NPP, sob2: its shape is [4, 4], and stencl's on cuda [8, 8]"]


def test_a_bar_is_as_long_as_its_share(results):
    svg = ElementTree.fromstring(chart.draw(results))
    widths = [float(bar.get("width")) for bar in svg.findall("{*}rect[@x]")]
    assert widths == pytest.approx([chart.BAR_WIDTH * share for share in (0.5, 0.1, 0.9, 0.45)])
