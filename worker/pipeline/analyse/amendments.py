"""Whether a later quote gives a new figure for the same matter as an earlier one.

The span reader takes days carried over for days of leave, and an average for a limit, so its word is not enough.
"""

from ledger.records.findings import Evidence
from worker.language.compounds import whole_quantities
from worker.language.relation import SAME, NoJudgeError, in_setting, relate

SURE, LIKELY = 0.9, 0.5


def amends(later: Evidence, new: str, earlier: Evidence, old: str) -> bool | None:
    """`new` and `old` are their short answers. None if the judge is missing, or they are not figures in prose."""
    if "table" in (later.form, earlier.form) or not (whole_quantities(new) and whole_quantities(old)):
        return None
    amended = earlier.quote.replace(old, new)
    # An amendment either states the rule anew, or only announces its figure: "It is now 940 euros."
    signs = (amended, f"The new figure is {new}.")
    try:
        return relate(amended, later.quote).entailment >= SAME or any(
            relate(said, earlier.quote).contradiction >= LIKELY
            and any(relate(said, sign).entailment >= SURE for sign in signs)
            for said in (later.quote, in_setting(later.quote, later.context))
        )
    except NoJudgeError:
        return None
