"""Every word that the panel shows, by name. The `labels` setting replaces any of them."""

LABELS: dict[str, str] = {
    "title": "Where next?",
    # A section's heading goes under the section's id.
    "next": "From this page",
    "for-you": "For you",
    "remember": "Remember me",
    "opt-out": "Don’t track me",
    "status-anonymous": "Visits are counted anonymously, with no cookie.",
    "status-remembered": "A cookie tailors these suggestions to you.",
    "status-off": "Your visits are not being recorded.",
    "status-privacy-control": "Your browser asks not to be tracked, so your visits are not recorded.",
    "status-failed": "Your choice was not saved. Please try again.",
}
