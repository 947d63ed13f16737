#!python
"""Start the command that the wheel holds. tools/wheel makes this the script `stencl`.

The script that auditwheel writes finds the command only in the interpreter's own site-packages,
and hides from it where it is, which it needs in order to find pip's NVRTC.
"""

import os
import signal
import sys
from importlib.metadata import distribution

command = str(distribution("stencl").locate_file("stencl.scripts/stencl"))
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # the command would inherit Python's choice
os.execv(command, [command, *sys.argv[1:]])
