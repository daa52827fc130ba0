"""Groups referrers and campaign tags into sources, such as Google, and channels, such as Search."""

import re

import polars as pl

DIRECT = "Direct"
_ENDING = r"\.(?:com?\.)?[a-z]{2,3}"
# For each channel, its sources. Each has the hosts that it covers, with their subdomains, and its usual utm_source
# values besides its name. The first match wins, so Gmail comes before Google.
_SOURCES = {
    "Email": {
        "Gmail": (r"mail\.google\.com", ""),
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
        "Grok": (r"grok\.com", ""),
    },
    "Search": {
        "Google Scholar": (rf"scholar\.google{_ENDING}", ""),
        # Not its other services, such as Docs.
        "Google": (rf"^(?:www\.|encrypted\.|images\.)?google{_ENDING}", "adwords googleads"),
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
        "LinkedIn": (r"linkedin\.com|lnkd\.in", ""),
        "Reddit": (r"reddit\.com", ""),
        "YouTube": (r"youtube\.com|youtu\.be", "yt"),
        "TikTok": (r"tiktok\.com", ""),
        "Pinterest": (rf"pinterest{_ENDING}", ""),
        "Bluesky": (r"bsky\.app", "bsky"),
        "Mastodon": (r"mastodon\.[a-z]+", ""),
        "Threads": (r"threads\.(?:net|com)", ""),
        "Hacker News": (r"news\.ycombinator\.com", "hn hackernews"),
        "WhatsApp": (r"whatsapp\.com", ""),
        "Telegram": (r"t\.me|telegram\.org", ""),
        "VK": (r"vk\.com", ""),
        "Slack": (r"app\.slack\.com", ""),
        "Discord": (r"discord\.com", ""),
        "Teams": (r"teams\.microsoft\.com", ""),
        "Signal": (r"signal\.group", ""),
        "Snapchat": (r"snapchat\.com", ""),
        "LINE": (r"line\.me", ""),
        "Viber": (r"viber\.com", ""),
        "WeChat": (r"weixin\.qq\.com", ""),
    },
}
# An Android app refers by its package name. Each of these also covers the names that go on from it after a dot.
_APPS = {
    "Gmail": "com.google.android.gm",
    "Outlook": "com.microsoft.office.outlook com.microsoft.outlooklite",
    "Yahoo Mail": "com.yahoo.mobile.client.android.mail",
    "Proton Mail": "ch.protonmail",
    "ChatGPT": "com.openai",
    "Claude": "com.anthropic",
    "Gemini": "com.google.android.apps.bard",
    "Copilot": "com.microsoft.copilot",
    "Perplexity": "ai.perplexity",
    "DeepSeek": "com.deepseek",
    "Grok": "ai.x.grok",
    "Google": "com.google.android.googlequicksearchbox com.google.android.apps.searchlite",
    "Bing": "com.microsoft.bing",
    "DuckDuckGo": "com.duckduckgo",
    "Yahoo": "com.yahoo.mobile.client.android.search jp.co.yahoo.android.yjtop",
    "Yandex": "ru.yandex.searchplugin com.yandex.searchapp",
    "Baidu": "com.baidu.searchbox",
    "Ecosia": "com.ecosia",
    "Qwant": "com.qwant",
    "Naver": "com.nhn.android.search",
    "Facebook": "com.facebook",
    "Instagram": "com.instagram.android com.instagram.lite",
    "X": "com.twitter",
    "LinkedIn": "com.linkedin",
    "Reddit": "com.reddit",
    "YouTube": "com.google.android.youtube",
    "TikTok": "com.zhiliaoapp.musically com.ss.android.ugc.trill",
    "Pinterest": "com.pinterest",
    "Bluesky": "xyz.blueskyweb",
    "Mastodon": "org.joinmastodon com.keylesspalace.tusky",
    "Threads": "com.instagram.barcelona",
    "WhatsApp": "com.whatsapp",
    "Telegram": "org.telegram org.thunderdog.challegram",
    "VK": "com.vkontakte",
    "Slack": "com.slack",
    "Discord": "com.discord",
    "Teams": "com.microsoft.teams",
    "Signal": "org.thoughtcrime.securesms",
    "Snapchat": "com.snapchat",
    "LINE": "jp.naver.line",
    "Viber": "com.viber",
    "WeChat": "com.tencent.mm",
}
# Any other webmail, and any other mail app. A package's name begins as a host's ends.
_MAIL = r"^(?:web)?mail\.|^(?:com|org|net|[a-z]{2})\.(?:.*\.)?(?:e?mail|thunderbird|k9)(?:\.|$)"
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
        pl.when(named.str.contains(_MAIL)).then(pl.lit("Email")),
        pl.when(host.is_not_null()).then(pl.lit("Referral")),
        pl.when(tag.is_not_null() | (medium != "") | (pl.col("campaign") != "")).then(pl.lit("Other campaigns")),
        pl.lit(DIRECT),
    )
    return rows.with_columns(pl.col("source").fill_null(DIRECT), channel=channel).drop("named", "medium")


def _sources(names: pl.Series) -> pl.DataFrame:
    name = pl.col("named")
    known = [
        pl.when(name.str.contains(_pattern(source, hosts)) | name.is_in([source.lower(), *tags.split()])).then(
            pl.lit(source)
        )
        for sources in _SOURCES.values()
        for source, (hosts, tags) in sources.items()
    ]
    return names.to_frame("named").with_columns(source=pl.coalesce(*known, name.str.strip_prefix("www.")))


def _pattern(source: str, hosts: str) -> str:
    apps = (rf"^{re.escape(app)}(?:\.|$)" for app in _APPS.get(source, "").split())
    return "|".join([rf"(?:^|\.)(?:{hosts})$", *apps])
