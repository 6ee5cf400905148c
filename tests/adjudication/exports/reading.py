import csv
import io


def read_back(lines, *, as_written=False):
    """As docs/reference/results.md says to: one leading apostrophe is dropped from every cell."""
    file = io.StringIO("".join(lines).encode().decode("utf-8-sig"), newline="")
    guard = "" if as_written else "'"
    return [
        {k: cell.removeprefix(guard) for k, cell in row.items()} for row in csv.DictReader(file)
    ]
