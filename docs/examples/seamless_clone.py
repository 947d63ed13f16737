"""Seamless cloning: inside a mask, the source's detail with the target's colours.

usage: seamless_clone.py [--images SOURCE TARGET MASK] [--picture OUT.png]
"""

import argparse

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import stencl

Picture = NDArray[np.uint8]


def clone(source: Picture, target: Picture, mask: NDArray[np.bool_]) -> Picture:
    """Give the image that is the target outside the mask, and has the source's Laplacian inside."""
    detail = stencl.laplacian(source, axes=(0, 1))
    u, info = stencl.poisson(detail, fixed=~mask, values=target, axes=(0, 1), border="clamp")
    print(f"{info.iterations} iterations, residual {info.residual:.2g}")
    return np.asarray(np.clip(np.rint(u), 0, 255), np.uint8)


def draw_images() -> tuple[Picture, Picture, NDArray[np.bool_]]:
    """Give a striped planet on green, a sky at dusk, and a loose mask around the planet."""
    y, x = np.mgrid[:192, :192, :1][:2]
    radius = np.hypot(y - 80, x - 110)
    stripes = (radius < 32) * (70 + 25 * np.sin((y + x / 4) / 3))
    source = [40, 110, 60] + stripes * [1.2, 1, 0.8]
    target = [30, 50, 130] + y / 192 * [190, 90, -50]
    return source.astype(np.uint8), target.astype(np.uint8), radius[..., 0] < 52


def main() -> None:
    """Clone, and draw the source, a plain paste and the result side by side."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", nargs=3, metavar=("SOURCE", "TARGET", "MASK"))
    parser.add_argument("--picture")
    options = parser.parse_args()
    source, target, mask = draw_images()
    if options.images:
        source, target, drawn = (np.array(Image.open(p).convert("RGB")) for p in options.images)
        mask = np.asarray(drawn.any(axis=2))
    result = clone(source, target, mask)
    if options.picture:
        pasted = np.where(mask[..., None], source, target)
        Image.fromarray(np.hstack([source, pasted, result])).save(options.picture)


if __name__ == "__main__":
    main()
