from tests.writing.dossiers import Case


def test_a_quote_that_names_a_side_but_not_the_subject_stays_out_of_the_summary():
    case = Case("What do tidal barrages do to estuaries?", dimensions=["benefits", "harms"])
    case.find("The benefits of barrages include steady power from estuaries.", dimension="benefits")
    case.find("The harms of dredging to estuaries are well known.", dimension="harms")
    case.find("Barrages trap silt in estuaries and block migrating fish.", dimension="harms")
    assert [statement.findings for statement in case.written().dossier.draft.summary] == [[1], [3]]
