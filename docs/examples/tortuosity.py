"""The tortuosity of a porous volume: how much less flows through it than through straight pores.

usage: tortuosity.py [VOLUME.tif [--phase N]] [--picture OUT.png]
"""

import argparse

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import stencl


def tortuosity(pores: NDArray[np.bool_]) -> tuple[float, NDArray[np.float64]]:
    """Give the tortuosity along z, and the concentration between ends held at 1 and 0."""
    ends = np.zeros(pores.shape, bool)
    ends[0] = ends[-1] = True
    inlet = np.zeros(pores.shape, np.uint8)
    inlet[0] = 1
    u, info = stencl.poisson(
        np.zeros(pores.shape), conductivity=pores, fixed=ends, values=inlet, border="clamp"
    )
    flux = (u[0] - u[1])[pores[0] & pores[1]].sum()
    straight = pores.mean() * pores[0].size / (len(pores) - 1)
    print(f"flux {flux:.8f} in {info.iterations} iterations; {info.floating_regions} closed pores")
    return float(straight / flux), u


def main() -> None:
    """Measure a file's phase, or else pores made of smoothed noise."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volume", nargs="?")
    parser.add_argument("--phase", type=int, default=0, help="the value that conducts")
    parser.add_argument("--picture")
    options = parser.parse_args()
    if options.volume:
        import tifffile  # noqa: PLC0415

        pores = np.asarray(tifffile.imread(options.volume) == options.phase)
    else:
        pores = stencl.gaussian(np.random.default_rng(1).normal(size=(96, 48, 96)), sigma=2.5) > 0
    value, u = tortuosity(pores)
    print(f"porosity {pores.mean():.3f}, tortuosity {value:.3f}")

    if options.picture:
        middle = pores.shape[1] // 2
        level = u[:, middle].T[..., None]
        colours = level * [250, 120, 40] + (1 - level) * [70, 150, 250]
        section = np.where(pores[:, middle].T[..., None], colours, 40).astype(np.uint8)
        Image.fromarray(section.repeat(2, 0).repeat(2, 1)).save(options.picture)


if __name__ == "__main__":
    main()
