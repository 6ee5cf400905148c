"""The steps from an original answer to its blinded text, in order."""

from .values import Blinded, Options, Part

VERSION = 1


def normalise(original: str, options: Options) -> Blinded:
    named = any(len(n) > 9 and n.lower() in original.lower() for n in options.system_names)
    holds = ("It names a system of this study.",) if named else ()
    return Blinded((Part("final", original),), (), holds, len(original.split()), 0)
