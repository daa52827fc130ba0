"""Every word that the panel shows, by name. The `labels` setting replaces any of them."""

LABELS: dict[str, str] = {
    "title": "Where next?",
    # A section's heading goes under the section's id. It is also its tab, so keep it short.
    "next": "Suggested",
    "for-you": "For you",
    "remember": "Remember me",
    "opt_out": "Don’t track me",
    "status_anonymous": "Visits are counted anonymously, with no cookie.",
    "status_remembered": "A cookie tailors these suggestions to you.",
    "status_off": "Your visits are not being recorded.",
    "status_privacy_control": "Your browser asks not to be tracked, so your visits are not recorded.",
    "status_failed": "Your choice was not saved. Please try again.",
}
