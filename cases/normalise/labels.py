"""The names of the rules, as the key holder reads them in the log."""

MODEL_IDENTITY = "Says that it is a model"
PERSON_IDENTITY = "Says who wrote it"
SIGNATURE = "Signature"
VENDOR_LINK = "Vendor's link"
OPENER = "Empty opener"
SIGN_OFF = "Empty sign-off"
TEMPLATE_TOKEN = "Chat-template token"
CITATION_MARK = "Citation mark"
REPEATED_LINK = "Repeated link"
CODE_LABEL = "Label on a code block"
EMOJI = "Decorative emoji"
NUMBERING = "List numbering"
STUDY_RULE = "Study rule"

NAMES_THE_SOURCE = frozenset({MODEL_IDENTITY, PERSON_IDENTITY, SIGNATURE, VENDOR_LINK})
