"""Finds the vessels in an OME-Zarr image of any size, and writes them as another.

    python ome_zarr_vessels.py scan.ome.zarr vessels.ome.zarr --scales 1 2 4

The scales are in the unit of the image's own metadata, which also gives the spacing. Times and
channels are batches. It reads versions 0.4 and 0.5, and writes the full resolution in the same one.
"""

import argparse
from pathlib import Path

import dask.array as da
import numpy as np
import zarr

import stencl

CHUNK_POINTS = 1 << 21


def spacing_of(image: dict) -> np.ndarray:
    """Give a voxel's size on each axis: the first level's scale, times that of all levels."""
    level = image["datasets"][0]
    steps = level["coordinateTransformations"] + image.get("coordinateTransformations", [])
    return np.prod([step["scale"] for step in steps if step["type"] == "scale"], axis=0)


def main() -> None:
    """Filter the image a chunk at a time."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path)
    parser.add_argument("vessels", type=Path)
    parser.add_argument("--scales", type=float, nargs="+", required=True)
    parser.add_argument("--gamma", type=float, help="saves a first pass over the image")
    options = parser.parse_args()

    source = zarr.open_group(options.image, mode="r")
    is_nested = "ome" in source.attrs  # as it is from version 0.5
    image = (source.attrs["ome"] if is_nested else source.attrs)["multiscales"][0]
    level = image["datasets"][0]
    voxels = da.from_zarr(source[level["path"]])
    axes = [
        index
        for index, axis in enumerate(image["axes"])
        if axis.get("type") == "space" and voxels.shape[index] > 1
    ]
    # Files often have a chunk for each plane, which would be nearly all halo.
    side = round(CHUNK_POINTS ** (1 / len(axes)))
    voxels = voxels.rechunk([side if axis in axes else 1 for axis in range(voxels.ndim)])
    spacing = spacing_of(image)[axes]
    vessels = stencl.frangi(voxels, options.scales, axes=axes, spacing=spacing, gamma=options.gamma)

    target = zarr.open_group(options.vessels, mode="w-", zarr_format=source.metadata.zarr_format)
    names = {"dimension_names": [axis["name"] for axis in image["axes"]]}
    nested_keys = {"chunk_key_encoding": {"name": "v2", "separator": "/"}}
    stored = target.create_array(
        "0",
        shape=vessels.shape,
        dtype=vessels.dtype,
        chunks=vessels.chunksize,
        **(names if is_nested else nested_keys),
    )
    da.store(vessels, stored, lock=False)
    kept = {
        key: image[key] for key in ("version", "axes", "coordinateTransformations") if key in image
    }
    described = {"multiscales": [kept | {"name": "vessels", "datasets": [level | {"path": "0"}]}]}
    target.attrs.update({"ome": {"version": "0.5"} | described} if is_nested else described)
    print(f"filtered {voxels.shape} with the spacing {spacing.tolist()}")


if __name__ == "__main__":
    main()
