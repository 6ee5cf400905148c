"""Why a model stopped, in each vendor's words: for replies that we collect and those in a log.

Blocks must count alike whoever makes them, or comparisons would be biased.
"""

import re
from typing import Any

AT_THE_LIMIT = (
    *("length", "model_length", "max_tokens", "max_output_tokens"),
    "model_context_window_exceeded",
)
BROKEN_OFF = ("error", "abort", "insufficient_system_resource", "network_error")
_BLOCKED = re.compile(
    r"content_filter|invalid_prompt|\w+_policy|refusal|sensitive|blocklist|spii|model_armor"
    r"|(image_)?(safety|recitation|prohibited_content)",
    re.IGNORECASE,
)
_PRINTED_CODE = re.compile(r"""["']code\\?["']: ?\\?["'](\w+)""")
_WORDED_BLOCKS = ("blocked by content filtering policy", "ContentPolicyViolationError")


def is_block(reason: object) -> bool:
    """Of a reason for stopping, or an error's code."""
    return bool(_BLOCKED.match(str(reason)))


def reports_a_block(error: Any) -> bool:
    """Of an API's error, as it was sent or as a library printed it."""
    if isinstance(error, str):
        is_worded = any(words in error for words in _WORDED_BLOCKS)
        return is_worded or any(map(is_block, _PRINTED_CODE.findall(error)))
    if not isinstance(error, dict):
        return False
    is_moderated = isinstance(about := error.get("metadata"), dict) and about.get("reasons")
    within = (error.get("error"), error.get("message"))
    return bool(is_moderated) or is_block(error.get("code")) or any(map(reports_a_block, within))
