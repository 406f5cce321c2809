"""Pages that answer 200 and hold no evidence. Each rule needs a short page, so an article on the subject passes."""

import re

from worker.pipeline.read.document import Block
from worker.pipeline.read.notices import NO_BROWSER, UnreadableError

SHORT = 1500
"""Characters. A longer text is never taken for a wall, unless nearly all of it is consent wording."""


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.I)


_BOT_TITLE = _any(
    r"^(just a moment|attention required|access denied|access to this page has been denied|are you a (ro)?bot"
    r"|robot check|security check|pardon our interruption|human verification|bot verification|one more step"
    r"|ddos-guard|client challenge|making sure you.re not a bot|captcha|request rejected)\W*($|[|–-])",
)
_BOT = _any(
    r"(verify|verifying|confirm|prove|make sure|making sure|let us know)"
    r"( that)? you(.re| are) (a human|human|not a (ro)?bot)",
    r"checking (your browser|if the site connection)",
    r"unusual (traffic|activity) from your",
    r"(complete|solve) the (security check|captcha|challenge) (below|to)",
    r"needs to review the security of your connection",
    r"(think|thinks) (that )?you (were|are) a bot",
    r"you have been blocked|incapsula incident id|press (&|and) hold to confirm",
    r"dass sie (ein mensch|kein roboter) sind|que vous (êtes (un )?humain|n.êtes pas un robot)",
    r"que (eres|usted es) (un ser )?humano|что вы не робот|请完成(安全|人机)?验证|确认您是真人",
)
_SCRIPT = _any(
    r"(please|need to|must|have to) (enable|turn on|activate) (javascript|js)\b",
    r"^(enable|turn on) javascript",
    r"javascript (is|must be|needs to be) (required|disabled|enabled|not available|turned off)",
    r"(this (site|website|page|app|application)) (requires|needs) javascript",
    r"without javascript enabled|^loading\W*$|^(please wait|redirecting)\W*$",
    r"aktivieren sie javascript|activer javascript|(habilita|activa)r? javascript|включите javascript|启用 ?javascript",
)
_MISSING_TITLE = _any(
    r"^(oops\W*|sorry\W*)?((http |error )?(404|410)\W*)?(error\W*)?"
    r"((that |this |the )?(page|file|article|content|document) )?"
    r"(not found|(can.t|cannot|could not) be found|does not exist|no longer available)\W*(\(?(error )?404\)?\W*)?$",
    r"^(error |fehler |erreur |ошибка )?404( error| page)?\W*$",
    r"^(404\W*)?(seite (wurde )?nicht gefunden|page (introuvable|non trouvée)|página no encontrada|pagina non trovata"
    r"|página não encontrada|страница не найдена|页面(不存在|未找到)|找不到(页面|网页)|ページが見つかりません)\W*$",
)
_MISSING = _any(
    r"(page|article|content|url) (that )?you(.re| are| were| have|.ve)? (looking for|requested|trying to \w+)"
    r".{0,30}(not|n.t|no longer|removed|moved|deleted)",
    r"(we|sorry,?) (can.t|cannot|couldn.t|could not) (seem to )?find (the|that|this) page",
    r"requested (url|page).{0,100} (was not|could not be) found",
    r"(this|that) page (doesn.t|does not|no longer) exist|nothing was found at this location",
)
_ERROR_TITLE = _any(
    r"^(error )?([45]\d\d\W*)?(forbidden|internal server error|bad gateway|service (temporarily )?unavailable"
    r"|too many requests|gateway time-?out)\W*$"
)
_MAINTENANCE = _any(
    r"\b(we|(our|this|the) (web)?site|this page)(.re|.s| are| is)( currently| temporarily)?"
    r" ((down|offline|closed|unavailable) (for|due to)|under(going)?|performing|doing)( \w+){0,2} maintenance",
    r"^briefly unavailable for scheduled maintenance|^((web)?site )?(under|down for) maintenance\W*$",
    r"^we.{0,2}ll be (right back|back (soon|shortly))\W*$",
    r"\b((our|this) (web)?site|this page) is (currently|temporarily) unavailable",
)
_CONSENT = _any(
    r"\b(we|this (site|website)|our (site|website|partners))\b.{0,40}\b(uses?|stores?)\b.{0,40}\bcookies",
    r"(accept|reject|allow|decline) (all|(all |our |the use of )?cookies)",
    r"manage (your )?(cookie|privacy|consent|preferences)",
    r"before you continue|we value your privacy|your privacy (choices|settings)",
    r"cookies (must be|are) (enabled|disabled)",
    r"wir (verwenden|nutzen).{0,40}cookies|alle akzeptieren|nous utilisons des cookies|tout accepter",
    r"(utilizamos|usamos) cookies|utilizziamo i cookie|мы используем.{0,20}cookie|(我们|本网站)使用 ?cookie",
)
_CONSENT_TOPIC = _any(r"cookie|consent|privacy|personali[sz]ed|your data|partners|einwillig|datenschutz|consentement")
_LOGIN = _any(
    r"(sign in|log ?in|subscribe|register)( or \w+( \w+)?)? to (continue|read|view|access|keep reading)",
    r"(available|reserved) (only )?(to|for) (subscribers|members)",
    r"you (must|need to) (be logged|log|sign) in to (view|read|access)",
)


def refuse_walls(title: str, blocks: list[Block], *, scripted: bool, notices: str) -> None:
    """`notices` is the text of the banners and `<noscript>` that were taken out of the page."""
    size = sum(len(block.text) for block in blocks)
    if size > 4 * SHORT:
        return
    prose = [block.text for block in blocks if block.kind != "code"]

    def share(pattern: re.Pattern[str]) -> float:
        sentences = (part for text in prose for part in re.split(r"(?<=[.!?])\s+", text))
        return sum(len(sentence) for sentence in sentences if pattern.search(sentence)) / max(size, 1)

    def says(pattern: re.Pattern[str]) -> bool:
        return size < SHORT and share(pattern) > (0.15 if size < SHORT / 3 else 0.3)

    names = [*re.split(r"\s+[|·–—-]\s+", title), *(block.text for block in blocks[:3] if block.kind == "heading")]
    if (size < SHORT and _BOT_TITLE.search(title) and (size < SHORT / 3 or share(_BOT))) or says(_BOT):
        raise UnreadableError("a bot check, not the page", kind="wall")
    named_missing = any(map(_MISSING_TITLE.search, names))
    if (named_missing and (size < SHORT / 3 or (size < SHORT and share(_MISSING)))) or says(_MISSING):
        raise UnreadableError("a “not found” page (soft 404)", kind="unavailable")
    if size < SHORT / 3 and any(map(_ERROR_TITLE.search, names)):
        raise UnreadableError("an error page", kind="unavailable")
    if size < SHORT / 3 and share(_MAINTENANCE) > 0.15:
        raise UnreadableError("a maintenance notice, not the page", kind="unavailable")
    about_consent = sum(len(text) for text in prose if _CONSENT_TOPIC.search(text) or _CONSENT.search(text))
    if (about_consent > 0.7 * size and share(_CONSENT) > 0.1) or (size < 40 and _CONSENT.search(notices)):
        raise UnreadableError("a cookie wall, not the page", kind="wall")
    if size < SHORT / 3 and share(_LOGIN) > 0.3:
        raise UnreadableError("a login or subscription wall, not the page", kind="wall")
    bare = all(block.kind == "heading" or block.text == title for block in blocks)
    if (size < SHORT / 3 and share(_SCRIPT) > 0.3) or (bare and size < 80 and (scripted or _SCRIPT.search(notices))):
        raise UnreadableError(
            "an empty shell that needs JavaScript to show its text", NO_BROWSER, kind="needs_javascript"
        )
