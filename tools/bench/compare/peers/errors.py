"""What the checks of a peer's result raise."""


class WrongResultError(Exception):
    """A peer computed something else."""
