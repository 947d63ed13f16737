"""Device memory, which is used again: taking it costs more than a filter, and freeing it waits."""

from __future__ import annotations

from stencl import _core

KEPT_BLOCKS = 32
KEPT_SHARE = 8  # of the device's memory


class Pool:
    """The memory that arrays on one context have let go.

    Work runs in the order in which it is queued, so a block can serve again at once. Blocks come
    back from any thread, even in the middle of these methods, so each change is one operation.
    """

    def __init__(self, context: _core.Context, device_memory: int) -> None:
        self._context = context
        self._limit = device_memory // KEPT_SHARE
        self._spare: dict[_core.Buffer, int] = {}  # their sizes, the oldest first
        self.calls_queued = 0

    def _reuse(self, size: int) -> _core.Buffer | None:
        for buffer, own_size in reversed(self._spare.copy().items()):
            if own_size == size and self._spare.pop(buffer, None) is not None:
                return buffer
        return None

    def take(self, size: int) -> _core.Buffer:
        """Give a buffer of that size."""
        try:
            return self._reuse(size) or _core.allocate(self._context, size)
        except MemoryError:
            self._spare.clear()
        return _core.allocate(self._context, size)

    def give_back(self, buffer: _core.Buffer, size: int) -> None:
        """Keep a buffer, and free the oldest that pass the limits."""
        if size > self._limit:
            return
        self._spare[buffer] = size
        spare = self._spare.copy()
        count, total = len(spare), sum(spare.values())
        for oldest, own_size in spare.items():
            if count <= KEPT_BLOCKS and total <= self._limit:
                break
            self._spare.pop(oldest, None)
            count, total = count - 1, total - own_size


class Block:
    """The memory of an array and its views."""

    __slots__ = ("buffer", "is_lent", "pool", "size")

    def __init__(self, pool: Pool, size: int) -> None:
        self.pool: Pool | None = None
        self.buffer, self.size, self.is_lent = pool.take(size), size, False
        self.pool = pool

    def __del__(self) -> None:
        if self.pool:
            self.pool.give_back(self.buffer, self.size)
