import gc

# Here, so that it holds for the programs among the tests too.
gc.set_threshold(50_000)  # Building queries makes many short-lived objects.
