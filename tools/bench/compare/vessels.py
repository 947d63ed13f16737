# mypy: disable-error-code="import-not-found,import-untyped"
"""Time Frangi's filter on a scan of your own, with its spacing, from Python, beside ITK.

The times are of whole calls on host arrays. It needs the stencl package and SimpleITK.
"""

import argparse
from functools import partial

import numpy as np

import stencl
from peers.problems import Case
from peers.simpleitk import itk, vesselness
from peers.tensors import SCALES
from peers.worker import median_seconds

ITK_TARGET = 10


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volume", help="such as 3DCT_lung.mha, from the tests of elastix")
    parser.add_argument("--gamma", type=float, default=100)
    parser.add_argument("--devices", default="opencl:cpu host", help="with spaces between")
    options = parser.parse_args()
    image = itk.ReadImage(options.volume, itk.sitkFloat32)
    theirs = Case("", partial(vesselness, image, options.gamma))
    expected = itk.GetArrayFromImage(theirs.run())
    their_ms = 1e3 * median_seconds(theirs, quick=False)
    print(f"| filter | ms | speed over ITK (target {ITK_TARGET}) | correlation with ITK's result |")
    print("| --- " * 4 + "|")
    print(f"| ITK | {their_ms:.0f} | | |")
    frangi = partial(
        stencl.frangi,
        itk.GetArrayFromImage(image),
        scales=SCALES,
        gamma=options.gamma,
        spacing=image.GetSpacing()[::-1],
    )
    for device in options.devices.split():
        ours = Case("", partial(frangi, device=device))
        agreement = np.corrcoef(ours.run().ravel(), expected.ravel())[0, 1]
        ms = 1e3 * median_seconds(ours, quick=False)
        print(
            f"| stencl, {device} | {ms:.0f} | {their_ms / ms:.1f} | {agreement:.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
