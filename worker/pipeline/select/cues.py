"""Wording that tells a result from an aim, a method or a signpost. English only; other text is left as it scores."""

import re

RESULT, PREAMBLE, SIGNPOST = 1.18, 0.82, 0.6
DIFFERENCE = re.compile(r"(?:\bdifferences? between|\bdiffer(?: from)?)\b(?=[^?]*\?)", re.IGNORECASE)
_RESULT = re.compile(
    r"""\b(?:conclu(?:de|sion)s?|interpretation|(?:in\ summary|taken\ together|collectively)
      |we\ (?:\w+\ )?(?:show|showed|found|find|demonstrated?|report|observed?|identif(?:y|ied)|discovered)
      |(?:results?|findings?|data|study|analysis|evidence)\ (?:\w+\ )?
        (?:show|suggest|indicat|demonstrat|reveal|support)\w*
      |significantly|(?:was|were)\ (?:\w+\ )?associated|compared\ (?:with|to))\b|\bp\ ?[<=]|95%\ c""",
    re.VERBOSE | re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"""^(?:objectives?|aims?|purpose|design|setting|participants|methods?(?!\ and\ (?:findings|results))
      |main\ outcome)\b
    |\b(?:(?:aim|objective|purpose|goal)s?\ of\ (?:this|the\ present|our)|we\ (?:\w+\ )?(?:aimed|sought|investigated?
      |examined?|assessed|evaluated|tested|studied|review|discuss|searched|conducted|performed|used|analy[sz]ed)
      |to\ (?:determine|investigate|assess|examine|evaluate)\ whether|little\ is\ known
      |(?:is|are|remains?)\ (?:\w+\ )?(?:unknown|unclear|poorly\ understood|discussed))\b""",
    re.VERBOSE | re.IGNORECASE,
)
_POINTER = re.compile(
    r"""^\(?(?:(?:for\ [^,.]{0,80}|also|please),?\ )?(?-i:[Ss]ee|[Rr]efer\ to)\ (?!(?:is|was|has|had)\b)
    |^this\ (?:section|chapter|page|document)\ (?:\w+\ )?(?:describes|discusses|covers|explains)
    |^(?:more|further|additional)\ (?:information|details)\b.*\b(?:found|available|appears?)\b
    |\b(?:outside|beyond)\ the\ scope\ of\ this\b""",
    re.VERBOSE | re.IGNORECASE,
)
_CONTRAST = re.compile(
    r"""\b(?:except\ that|unlike|whereas|in\ contrast|differs?\ (?:from|in)|different\ from|same\ as
      |differences?\ (?:between|is)|compared\ to)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_SIGNPOST = re.compile(
    r"""^\(.*\)\.?$
    |\bthis\ (?:section|chapter|page|article|document)\ (?:\w+\ )?(?:describes|discusses|covers|explains|provides)
    |\b(?:is|are)\ (?:listed|described|discussed|explained)\ (?:in|below|above)\b
    |^(?-i:because|and|or|but|which|where|then|is|are|to|would|will)\ """,
    re.VERBOSE | re.IGNORECASE,
)


def is_pointer(sentence: str) -> bool:
    """Whether it only sends the reader elsewhere."""
    return bool(_POINTER.search(sentence))


def informativeness(sentence: str, quote_end: str, *, comparing: bool = False) -> float:
    """A factor on a sentence's score. "We asked whether X" matches a question on X, and says nothing about it.

    Nor does a pointer to another place, or a quote whose last character announces something that it does not hold.
    When the question is `comparing` things, a sentence that draws a contrast is a result.
    """
    if quote_end in ":：" or _SIGNPOST.search(sentence):
        return SIGNPOST
    if _PREAMBLE.search(sentence):
        return PREAMBLE
    return RESULT if _RESULT.search(sentence) or (comparing and _CONTRAST.search(sentence)) else 1.0
