def counted(number: int, noun: str) -> str:
    """Such as "1 case" or "1,200 cases". For coordinators' text, which is not translated."""
    plural = noun.replace("criterion", "criteria") if noun.endswith("criterion") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def money(amount: float) -> str:
    """In no particular currency. A call can cost a fraction of a cent."""
    return f"{amount:.4f}" if 0.00005 <= amount < 0.1 else f"{amount:,.2f}"
