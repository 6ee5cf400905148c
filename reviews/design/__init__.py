"""The rules of a study that stops when it knows. Plain values in and out.

The forecast, the running study and `verify` all call these, and keep no rule of their own.
"""
