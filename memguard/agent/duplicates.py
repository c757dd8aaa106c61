"""Keeps the agent from hearing one answer twice.

The client merges only equal hooks of its settings. The plugin's hook runs beside those, and so does
an older command beside a newer one. Each gets the same input, so the first with an answer gives it.
"""

import time

from memguard.agent.call import Call
from memguard.agent.conversation import Conversation

_TOPIC = "answered"
# The start of a conversation has no id of its own, so the same input may come again later.
_SECONDS_IN_A_PERIOD = 10


def is_first_to_say(call: Call, answer: str) -> bool:
    """Where no state can be kept, the answer is True: twice is better than never."""
    is_from_the_client = call.session_id and call.text("transcript_path")
    if call.checkout is None or not is_from_the_client:
        return True
    conversation = Conversation(call.checkout, call.session_id)
    period = int(time.time()) // _SECONDS_IN_A_PERIOD
    just_before, now = (repr((when, call.fields, answer)) for when in (period - 1, period))
    if conversation.is_claimed(_TOPIC, just_before):
        return False
    if conversation.claim(_TOPIC, now):
        return True
    is_said_by_another = conversation.is_claimed(_TOPIC, now)  # If not, the claim cannot be kept.
    return not is_said_by_another
