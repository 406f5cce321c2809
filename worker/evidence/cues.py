"""Wording that tells a result from an aim, a method or a signpost. English only; other text is left as it scores."""

import re

RESULT, PREAMBLE, SIGNPOST = 1.18, 0.82, 0.6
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
_SIGNPOST = re.compile(
    r"""^(?:(?:for|also)\ [^,.]{0,60},?\ )?(?:see|refer\ to)\b | ^\(.*\)\.?$
    |\bthis\ (?:section|chapter|page|article|document)\ (?:\w+\ )?(?:describes|discusses|covers|explains|provides)
    |\b(?:is|are)\ (?:listed|described|discussed|explained)\ (?:in|below|above)\b
    |^(?-i:because|and|or|but|which|where|then|is|are|to|would|will)\ """,
    re.VERBOSE | re.IGNORECASE,
)


def informativeness(sentence: str, quote_end: str) -> float:
    """A factor on a sentence's score. "We asked whether X" matches a question on X, and says nothing about it.

    Nor does a pointer to another place, or a quote whose last character announces something that it does not hold.
    """
    if quote_end in ":：" or _SIGNPOST.search(sentence):
        return SIGNPOST
    if _PREAMBLE.search(sentence):
        return PREAMBLE
    return RESULT if _RESULT.search(sentence) else 1.0
