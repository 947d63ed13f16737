"""The results of compare.py, as it saves them."""

from typing import Any

Row = dict[str, Any]


class Results:
    """Looks up figures by runner (a device's selector, or a peer's title) and by workload."""

    def __init__(self, data: dict[str, Any]) -> None:
        """Take the contents of a results file."""
        self.suite: str = data["suite"]
        self.devices: dict[str, Row] = data["stencl"]
        self.peers: dict[str, Row] = data["peers"]
        self._rows: dict[str, dict[str, Row]] = {
            runner: {row["name"]: row for row in report["workloads"]}
            for runner, report in (self.devices | self.peers).items()
        }
        self._group_of: dict[str, str] = {
            name: row["group"]
            for device in self.devices
            for name, row in self._rows[device].items()
        }
        self.groups = list(dict.fromkeys(self._group_of.values()))

    def row(self, runner: str, workload: str) -> Row:
        """Give all that is known of one measurement; nothing if it was not tried."""
        return self._rows.get(runner, {}).get(workload, {})

    def figure(self, runner: str, workload: str, key: str = "ms") -> float | None:
        """Give one number of a measurement that went well."""
        value = self.row(runner, workload).get(key)
        return None if value is None else float(value)

    def workloads(self, group: str) -> list[str]:
        """List a group's workloads, as far as stencl tried them."""
        return [name for name, its_group in self._group_of.items() if its_group == group]

    def speedup(self, device: str, workload: str, peer: str | None = None) -> float | None:
        """Give a peer's time, or the fastest peer's, over stencl's."""
        ours = self.figure(device, workload)
        rows = [self.row(name, workload) for name in ([peer] if peer else self.peers)]
        # A peer that failed counts as 0: it might have been the fastest.
        theirs = min((float(row.get("ms", 0)) for row in rows if row), default=None)
        return theirs / ours if ours and theirs else None

    def failures(self) -> list[str]:
        """Say what went wrong."""
        whole = [
            f"stencl on {device}: {report['trouble']}"
            for device, report in self.devices.items()
            if report["trouble"]
        ]
        whole += [
            f"{peer}, {name}: its shape is {row['shape']}, and stencl's on {device} {ours['shape']}"
            for peer in self.peers
            for name, row in self._rows[peer].items()
            for device in self.devices
            if "ms" in row and "ms" in (ours := self.row(device, name))
            if row["shape"] != ours["shape"]
        ]
        return whole + [
            f"{runner}, {name}: {row['reason']}"
            for runner, rows in self._rows.items()
            for name, row in rows.items()
            if row["status"] == "failed"
        ]
