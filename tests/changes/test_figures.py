from worker.pipeline.compare.differences import differences


def test_a_changed_rate_keeps_the_spelling_of_what_it_is_per():
    (change,) = differences("A charger costs £900 per bus.", "A charger costs £950 per bus.", "en")
    assert (change.old, change.new) == ("£900 per bus", "£950 per bus")
