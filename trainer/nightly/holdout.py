"""Which of the lab's own evidence no model may train on."""

import hashlib

HELD_OUT_SHARE = 1 / 3


def is_held_out(key: str) -> bool:
    """Whether a field's corrections (by measurement id) or a sample's measurements (by name) only judge.

    The key alone decides, so the answer is the same every night and for every model. Changing this function
    would let a model be judged on what it was trained on.
    """
    return hashlib.sha256(key.encode(errors="replace")).digest()[0] < 256 * HELD_OUT_SHARE
