"""Pressure projection: a flow along a channel is made to go around an obstacle, step after step.

usage: projection.py [--picture OUT.png]
"""

import argparse
from typing import Any

import numpy as np
from PIL import Image

import stencl

# Velocities lie on the faces after their cells. The channel has walls along y and wraps along x.
BORDER: Any = ("clamp", "wrap")
GRID: dict[str, Any] = {"scheme": "forward", "border": BORDER}
STEPS = 4


def main() -> None:
    """Push the fluid along, and project after each push."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture")
    options = parser.parse_args()

    y, x = np.ogrid[:192, :384]
    fluid = np.hypot(y - 105, x - 150) > 40
    is_open = np.stack([fluid & np.roll(fluid, -1, axis) for axis in (0, 1)])
    velocity = np.zeros((2, *fluid.shape))
    pressure = np.zeros(fluid.shape)

    solver = stencl.PoissonSolver(fluid.shape, conductivity=fluid, border=BORDER)
    for step in range(STEPS):
        velocity[1] += is_open[1] * (1 + step / 1000)
        before = stencl.divergence(velocity, **GRID)
        _, info = solver.solve(before, guess=pressure, out=pressure)
        velocity -= is_open * stencl.gradient(pressure, **GRID)
        left = np.linalg.norm(stencl.divergence(velocity, **GRID)) / np.linalg.norm(before)
        print(f"{info.iterations} iterations leave {left:.3g} of the divergence")

    if options.picture:
        speed = np.hypot(*velocity)[..., None]
        stream = np.cumsum(velocity[1], axis=0)[..., None]
        bands = 0.85 + 0.15 * (stream // (stream.max() / 24) % 2)
        colours = bands * ([20, 60, 140] + speed / speed.max() * [235, 180, 60])
        picture = np.where(fluid[..., None], colours, 40).astype(np.uint8)
        Image.fromarray(picture).save(options.picture)


if __name__ == "__main__":
    main()
