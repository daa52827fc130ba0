"""Groups referrers and campaign tags into sources, such as Google, and channels, such as Search."""

import polars as pl

DIRECT = "Direct"
_ENDING = r"\.(?:com?\.)?[a-z]{2,3}"
# For each channel, its sources. Each has the hosts that it covers, with their subdomains, and its usual utm_source
# values besides its name. The first match wins, so Gmail comes before Google.
_SOURCES = {
    "Email": {
        "Gmail": (r"mail\.google\.com|com\.google\.android\.gm", ""),
        "Outlook": (r"outlook\.(?:live|office|office365)\.com", ""),
        "Yahoo Mail": (rf"mail\.yahoo{_ENDING}", ""),
        "Proton Mail": (r"mail\.proton\.me", ""),
    },
    "AI assistants": {
        "ChatGPT": (r"chatgpt\.com|chat\.openai\.com", "openai"),
        "Claude": (r"claude\.ai", ""),
        "Gemini": (r"gemini\.google\.com", ""),
        "Copilot": (r"copilot\.microsoft\.com", ""),
        "Perplexity": (r"perplexity\.ai", ""),
        "DeepSeek": (r"chat\.deepseek\.com", ""),
    },
    "Search": {
        "Google Scholar": (rf"scholar\.google{_ENDING}", ""),
        # Not its other services, such as Docs.
        "Google": (rf"^(?:www\.|encrypted\.|images\.)?google{_ENDING}|googlequicksearchbox", "adwords googleads"),
        "Bing": (r"bing\.com", ""),
        "DuckDuckGo": (r"duckduckgo\.com", "ddg"),
        "Yahoo": (rf"search\.yahoo{_ENDING}|^(?:www\.)?yahoo{_ENDING}", ""),
        "Yandex": (rf"^(?:www\.)?yandex{_ENDING}|ya\.ru", ""),
        "Baidu": (r"baidu\.com", ""),
        "Ecosia": (r"ecosia\.org", ""),
        "Brave": (r"search\.brave\.com", ""),
        "Qwant": (r"qwant\.com", ""),
        "Startpage": (r"startpage\.com", ""),
        "Kagi": (r"kagi\.com", ""),
        "Naver": (r"search\.naver\.com", ""),
        "Seznam": (r"search\.seznam\.cz", ""),
    },
    "Social": {
        "Facebook": (r"facebook\.com|fb\.me", "fb"),
        "Instagram": (r"instagram\.com", "ig"),
        "X": (r"x\.com|t\.co|twitter\.com", "twitter"),
        "LinkedIn": (r"linkedin\.com|lnkd\.in|com\.linkedin\.android", ""),
        "Reddit": (r"reddit\.com|com\.reddit\.frontpage", ""),
        "YouTube": (r"youtube\.com|youtu\.be", "yt"),
        "TikTok": (r"tiktok\.com", ""),
        "Pinterest": (rf"pinterest{_ENDING}", ""),
        "Bluesky": (r"bsky\.app", "bsky"),
        "Mastodon": (r"mastodon\.[a-z]+", ""),
        "Threads": (r"threads\.(?:net|com)", ""),
        "Hacker News": (r"news\.ycombinator\.com", "hn hackernews"),
        "WhatsApp": (r"whatsapp\.com", ""),
        "Telegram": (r"t\.me|telegram\.org|org\.telegram\.messenger", ""),
        "VK": (r"vk\.com", ""),
    },
}
_CHANNELS = {source: channel for channel, sources in _SOURCES.items() for source in sources}
_PAID = r"^(?:cp[acmv]|ppc|paid.*|retargeting|display|banner|ads?)$"
_EMAIL = r"^e[-_ ]?mail|newsletter"


def with_channels(visits: pl.DataFrame) -> pl.DataFrame:
    """Add `source` and `channel` to rows that have `referrer`, `utm_source`, `utm_medium` and `campaign`.

    A campaign's own word for its source comes before the referrer.
    """
    tag, host, medium = (pl.col(name).replace("", None) for name in ("utm_source", "referrer", "utm_medium"))
    named = pl.coalesce(tag, host).str.to_lowercase()
    rows = visits.with_columns(named=named, medium=medium.str.to_lowercase().fill_null(""))
    rows = rows.join(_sources(rows["named"].drop_nulls().unique()), "named", "left", maintain_order="left")
    kind, medium, named = pl.col("source").replace_strict(_CHANNELS, default=None), pl.col("medium"), pl.col("named")
    paid = medium.str.contains(_PAID)
    rules = [
        ("Paid search", paid & ((kind == "Search") | medium.str.contains("search"))),
        ("Paid social", paid & ((kind == "Social") | medium.str.contains("social"))),
        ("Paid", paid),
        ("Email", medium.str.contains(_EMAIL) | tag.str.to_lowercase().str.contains(_EMAIL)),
        ("Social", medium.str.contains("^social")),
        ("Search", medium == "organic"),
    ]
    channel = pl.coalesce(
        *(pl.when(applies).then(pl.lit(name)) for name, applies in rules),
        kind,
        pl.when(named.str.contains(r"^(?:web)?mail\.")).then(pl.lit("Email")),
        pl.when(host.is_not_null()).then(pl.lit("Referral")),
        pl.when(tag.is_not_null() | (medium != "") | (pl.col("campaign") != "")).then(pl.lit("Other campaigns")),
        pl.lit(DIRECT),
    )
    return rows.with_columns(pl.col("source").fill_null(DIRECT), channel=channel).drop("named", "medium")


def _sources(names: pl.Series) -> pl.DataFrame:
    name = pl.col("named")
    known = [
        pl.when(name.str.contains(rf"(?:^|\.)(?:{hosts})$") | name.is_in([source.lower(), *tags.split()])).then(
            pl.lit(source)
        )
        for sources in _SOURCES.values()
        for source, (hosts, tags) in sources.items()
    ]
    return names.to_frame("named").with_columns(source=pl.coalesce(*known, name.str.strip_prefix("www.")))
