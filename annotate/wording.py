def counted(number: int, noun: str) -> str:
    """Such as "1 case" or "1,200 cases". For coordinators' text, which is not translated."""
    plural = noun.replace("criterion", "criteria") if noun.endswith("criterion") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"
