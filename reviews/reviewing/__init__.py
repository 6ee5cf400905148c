"""What a reviewer does with an item: draft, submit, undo or skip."""
