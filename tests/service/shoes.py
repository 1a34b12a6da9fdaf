"""Reviews of a shoe whose size comes to be disputed."""

FITS = "The shoe is true to size."
GRIPS = "The sole grips well on wet rock."
BREATHES = "The upper is breathable."
PRAISE = [
    "The shoe fits true to size.",
    "These are true to size and comfortable.",
    "The sole grips well on wet rock.",
    "The mesh upper is light and breathable.",
]
# With a second point, which stays when the size is disputed.
MORE_PRAISE = [*PRAISE, "They are easy to clean.", "Very easy to clean after a run."]
DISSENT = [
    "The quokka edition runs small.",
    "They run a full size too small.",
    "Not true to size, way too tight.",
    "This shoe runs very small, so order a size up.",
]
HARM = ["These gave me an itchy rash on my skin.", "It gave me a rash."]


def suggest(platform, **product):
    return platform.suggestion_for(MORE_PRAISE, title="Trail Shoe", **product)


def dispute(platform):
    platform.add_reviews(DISSENT, first=10)


def report_harm(platform):
    platform.add_reviews(HARM, first=20)
