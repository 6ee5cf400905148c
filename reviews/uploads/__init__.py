"""Files on their way into a study: received, read, previewed, and then stored or discarded.

Files name systems, so only a key holder may do or see any of it.
"""
