"""Finds the edges in a Zarr volume that is several times larger than the workers' memory.

    python zarr_to_zarr.py volume.zarr edges.zarr

If the volume does not exist, this makes one of 4 GiB.
"""

import argparse
from pathlib import Path

import dask.array as da
from distributed import Client, LocalCluster

import stencl


def checkerboard(shape: list[int]) -> da.Array:
    """Give a lazy volume of cubes, 100 voxels wide, of 0 and 1."""
    z, y, x = (da.arange(size, chunks=128, dtype="float32") // 100 % 2 for size in shape)
    return abs(abs(z[:, None, None] - y[:, None]) - x)


def main() -> None:
    """Filter the volume on a cluster of local processes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volume", type=Path)
    parser.add_argument("edges", type=Path)
    parser.add_argument("--shape", type=int, nargs=3, default=[4096, 512, 512])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--memory-limit", default="512MiB", help="of each worker")
    options = parser.parse_args()

    cluster = LocalCluster(
        n_workers=options.workers,
        threads_per_worker=1,  # stencl has threads of its own
        memory_limit=options.memory_limit,
        host="127.0.0.1",
        dashboard_address=None,
    )
    with cluster, Client(cluster):
        if not options.volume.exists():
            checkerboard(options.shape).to_zarr(options.volume)

        volume = da.from_zarr(options.volume)
        stencl.sobel(volume).to_zarr(options.edges)
    print(f"filtered {volume.nbytes / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
