"""The version of the method by which verdicts are reached and reports are worked out."""

# Raise it once in each release that changes a rule, a figure or a sentence of the report, and
# say what changed in `adjudication.evidence.method_changes`.
METHOD_VERSION = 2
