"""`stencl bench`, at tiny sizes: what it runs and how it reports, never how fast."""

import json
import os
import subprocess

import pytest

CORE_BYTES = {"grad3": 16, "lap3": 8, "sob3": 8, "sob2": 8, "lap2": 8, "sob2u8": 5}


def bench(*arguments):
    command = [os.environ["STENCL_COMMAND"], "bench", "--quick", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def report(device, only):
    done = bench("--json", "--device", device, "--only", only)
    assert (done.returncode, done.stderr) == (0, "")
    whole = json.loads(done.stdout)
    return whole, {row["name"]: row for row in whole["workloads"]}


def test_the_default_is_a_table_of_the_core_workloads():
    done = bench("--device", "host")
    assert done.returncode == 0
    assert [line.split()[0] for line in done.stdout.splitlines() if "%" in line] == [*CORE_BYTES]


def test_a_share_is_the_floor_over_the_time():
    whole, rows = report("host", "core")
    assert whole["copy_gbps"] == max(whole["copies_gbps"].values())
    for name, element_bytes in CORE_BYTES.items():
        row = rows[name]
        assert row["bytes"] == element_bytes * row["shape"][0] ** len(row["shape"])
        floor_ms = row["bytes"] / whole["copy_gbps"] / 1e6
        assert row["share"] == pytest.approx(
            min(floor_ms / row["ms"], row["paired_share"]), rel=1e-4
        )


def test_the_host_runs_every_workload():
    _, rows = report("host", "all")
    assert [name for name, row in rows.items() if row["status"] != "ok"] == []
    assert rows["lap3-point"]["of_core"] > 0
    assert sum(row["group"] == "cliffs" for row in rows.values()) == 7 * len(CORE_BYTES)
    assert rows["lap3-memory"]["arrays_mib"] == 0.25
    assert 0 < rows["poisson2-1024"]["residual"] <= 1.1e-8


def test_a_variant_brings_its_core_workload():
    _, rows = report("host", "sob2-odd,lap2-rgb*")
    assert list(rows) == ["sob2", "lap2", "sob2-odd", "lap2-rgb8", "lap2-rgb"]
    ratio = rows["lap2-rgb8"]["paired_share"] / rows["lap2"]["paired_share"]
    assert rows["lap2-rgb8"]["of_core"] == pytest.approx(ratio, rel=1e-4)
    assert rows["sob2-odd"]["of_core"] > 0


def test_a_narrow_array_is_compared_with_a_square_one():
    _, rows = report("host", "narrow-blur")
    assert {name: row["shape"] for name, row in rows.items()} == {
        "square-blur": [64, 64],
        "narrow-blur": [64, 3],
    }
    assert rows["narrow-blur"]["of_core"] > 0


def test_fusing_is_compared_with_the_separate_calls():
    _, rows = report("host", "heat2,total-variation,sum-squares")
    for row in rows["heat2"], rows["total-variation"]:
        assert row["gain"] == pytest.approx(row["separate_ms"] / row["ms"], rel=1e-4)
        assert 0 < row["launches"] < 9
    total = rows["sum-squares"]
    assert total["of_read"] == pytest.approx(total["read_ms"] / total["ms"], rel=1e-4)


def test_a_first_call_compiles_though_the_cache_is_full(tmp_path, monkeypatch):
    monkeypatch.setenv("STENCL_CACHE_DIR", str(tmp_path))
    report("opencl:cpu", "lap2")
    _, rows = report("opencl:cpu", "square-laplacian")
    assert rows["square-laplacian"]["programs"] >= 1
    assert rows["square-laplacian"]["first_ms"] > 0


def test_latency_is_compared_with_a_bare_launch():
    _, rows = report("opencl:cpu", "call-64,enqueue,lap3-pinned")
    for row in rows["call-64"], rows["enqueue"]:
        assert row["of_bare"] == pytest.approx(1e3 * row["ms"] / row["bare_us"], rel=1e-4)
    assert rows["lap3-pinned"]["reason"] == "it is for a GPU"


@pytest.mark.parametrize("only", ["lap4", "lap3,", "lap"])
def test_an_unknown_name_lists_the_known_ones(only):
    done = bench("--only", only)
    assert (done.returncode, done.stdout) == (2, "")
    assert "core: grad3 lap3" in done.stderr


def test_a_missing_device_is_a_failure():
    done = bench("--device", "opencl:name=no such device")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no such device" in done.stderr
