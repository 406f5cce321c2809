"""A small body of knowledge for runs to research."""

QUESTION = "Why are there two high tides a day?"
PAGES = {
    "Tides": [
        "Most coasts have two high tides a day because the Moon raises two bulges in the oceans.",
        "One tidal bulge faces the Moon, where its pull is strongest, and the other lies on the far side of the Earth.",
        "As the Earth turns, a coast passes through both bulges, so high tides come 12 hours and 25 minutes apart.",
    ],
    "Spring and neap tides": [
        "Spring tides occur when the Sun and the Moon are in line, and their high tides are the highest of the month.",
        "Neap tides occur when the Sun and the Moon pull at right angles, which makes the two daily tides smaller.",
        "The Sun's effect on the tides is a little less than half that of the Moon.",
    ],
    "Tides around the world": [
        "Some places, such as parts of the Gulf of Mexico, have only one high tide a day.",
        "The Bay of Fundy has the largest tidal range in the world, at about 16 metres between low and high tide.",
        "The shape of an ocean basin decides whether the two high tides of a day are equal in height.",
    ],
}


def on_the_web(web):
    """Returns the settings for a run."""
    return web.searxng([web.page(f"/page/{n}", title, *text) for n, (title, text) in enumerate(PAGES.items())])


def as_documents(home):
    for number, (title, text) in enumerate(PAGES.items()):
        home.write(f"notes/{number}.md", "\n\n".join([f"# {title}", *text]))
    return ["notes"]
