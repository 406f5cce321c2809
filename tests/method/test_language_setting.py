import pytest

from queue_specs.errors import InputError
from queue_specs.plan import Plan
from worker.pipeline.plan.outline import outline


@pytest.mark.parametrize(
    ("setting", "question", "language"),
    [
        ("", "Kubernetes vs Nomad", "en"),
        ("de_DE", "Kubernetes vs Nomad", "de"),
        ("de", "Why are there two high tides a day?", "en"),
        ("", "цена нефти", "ru"),
    ],
)
def test_the_workspaces_language_holds_only_where_the_question_does_not_tell(monkeypatch, setting, question, language):
    monkeypatch.setenv("NIGHTDESK_LANGUAGE", setting)
    assert outline(Plan(question=question)).language == language


def test_a_language_that_is_no_code_is_refused(monkeypatch):
    monkeypatch.setenv("NIGHTDESK_LANGUAGE", "German")
    with pytest.raises(InputError, match=r"NIGHTDESK_LANGUAGE.*such as en, de"):
        outline(Plan(question="Tides"))
