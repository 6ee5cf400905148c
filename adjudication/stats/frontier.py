from collections.abc import Mapping, Sequence


def unbeaten(points: Mapping[str, Sequence[float]]) -> set[str]:
    """The Pareto frontier, where lower is better on every axis."""
    rounded = {name: [round(x, 9) for x in point] for name, point in points.items()}
    return {
        name
        for name, own in rounded.items()
        if not any(
            other != own and all(theirs <= ours for theirs, ours in zip(other, own, strict=True))
            for other in rounded.values()
        )
    }
