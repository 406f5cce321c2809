"""A draft without a model: every statement is a finding."""

from ledger.records.dossier import Dossier
from ledger.records.drafts import Draft, Section, Statement


def write(dossier: Dossier) -> Draft:
    statements = {finding.id: Statement(text=finding.claim, findings=[finding.id]) for finding in dossier.findings}
    return Draft(
        summary=list(statements.values())[:2],
        sections=[
            Section(heading=theme.title, statements=[statements[n] for n in theme.findings])
            for theme in dossier.analysis.themes
        ],
        gaps=[gap.text for gap in dossier.reflections[-1].gaps],
    )
