from random import Random


def stream(seed: str, *purpose: object) -> Random:
    """A stream of chance for one purpose, so that drawing from one never shifts another."""
    return Random("/".join(map(str, (seed, *purpose))))
