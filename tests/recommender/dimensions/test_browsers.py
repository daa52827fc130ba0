import pytest

from recommender.dimensions.browsers import preferred_language, software_of

CHROME = "Mozilla/5.0 ({}) AppleWebKit/537.36 (KHTML, like Gecko) {}Chrome/131.0.0.0 Safari/537.36{}"
APPLE = "Mozilla/5.0 ({}) AppleWebKit/605.1.15 (KHTML, like Gecko) {}"
IPHONE = "iPhone; CPU iPhone OS 17_5 like Mac OS X"


@pytest.mark.parametrize(
    ("agent", "browser", "system"),
    [
        (CHROME.format("Windows NT 10.0; Win64; x64", "", " Edg/131.0.0.0"), "Edge", "Windows"),
        (CHROME.format("X11; CrOS x86_64 14541.0.0", "", ""), "Chrome", "ChromeOS"),
        (CHROME.format("Linux; Android 14; K", "SamsungBrowser/26.0 ", ""), "Samsung Internet", "Android"),
        (APPLE.format("Macintosh; Intel Mac OS X 10_15_7", "Version/17.5 Safari/605.1.15"), "Safari", "macOS"),
        (APPLE.format(IPHONE, "Version/17.5 Mobile/15E148 Safari/604.1"), "Safari", "iOS"),
        (APPLE.format(IPHONE, "CriOS/131.0.6778.73 Mobile/15E148 Safari/604.1"), "Chrome", "iOS"),
        (APPLE.format(IPHONE, "Mobile/15E148 Instagram 340.0.2.17.109"), "In-app", "iOS"),
        ("Mozilla/5.0 (X11; Ubuntu; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0", "Firefox", "Linux"),
        ("Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0)", "Internet Explorer", "Windows"),
        ("JanesOwnBrowser/1.0 CFNetwork/1 Plan9", "Other", "Other"),
        ("-", None, None),
        ("", None, None),
    ],
)
def test_only_coarse_families_are_given(agent, browser, system):
    assert software_of(agent) == (browser, system)


@pytest.mark.parametrize(
    ("accepted", "language"),
    [("en-GB,de;q=0.5", "en"), ("de;q=0.5, FR-ca ;q=0.9", "fr"), ("zh-Hant-TW", "zh"), ("*,nb_NO;q=0.1", "nb")]
    + [(nothing, None) for nothing in ("", "*", "-", "en;q=0", "<script>", "english")],
)
def test_the_first_choice_is_taken_without_its_region(accepted, language):
    assert preferred_language(accepted) == language
