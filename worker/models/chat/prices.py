"""What tokens cost, by the user's own figures or the price list that `genai-prices` bundles."""

import re

from worker.models.chat.replies import Completion
from worker.models.chat.settings import ModelChoice, ModelSettings

BATCH_SHARE = 0.5
REGIONAL_SURCHARGE = 1.1
"""OpenAI asks this of its newer models at a regional address. Older ones are counted so too, to be safe."""
_REGION = re.compile(r"(?<=^https://)\w+\.(?=api\.openai\.com(/|:|$))")


def is_hosted(choice: ModelChoice) -> bool:
    """A server at a plain HTTP address is the user's own."""
    return choice.endpoint.startswith("https://")


def price(choice: ModelChoice, settings: ModelSettings, prompt_tokens: int, completion_tokens: int) -> float | None:
    """US dollars, or None if the price is not known."""
    if settings.model_input_price is not None and settings.model_output_price is not None:
        return (prompt_tokens * settings.model_input_price + completion_tokens * settings.model_output_price) / 1e6
    if not is_hosted(choice):  # no listed provider, so the list need not be loaded
        return None
    from genai_prices import Usage, calc_price

    address, regional = _REGION.subn("", choice.endpoint)
    try:
        usage = Usage(input_tokens=prompt_tokens, output_tokens=completion_tokens)
        listed = float(calc_price(usage, model_ref=choice.name, provider_api_url=address).total_price)
    except LookupError:
        return None
    return listed * REGIONAL_SURCHARGE if regional else listed


def price_of(made: Completion, choice: ModelChoice, settings: ModelSettings, share: float = 1) -> float:
    """What the server says it billed, unless the user gave prices; else that share of the list price."""
    if made.cost is not None and settings.model_input_price is None:
        return made.cost
    return share * (price(choice, settings, made.prompt_tokens, made.completion_tokens) or 0)
