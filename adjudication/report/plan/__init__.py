"""The section “Plan and cards”: what was fixed at the launch, and what came later."""
