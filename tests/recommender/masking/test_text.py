import base64
import random
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.masking.text import masked_text

NAMES = """
    spring_sale | Spring Sale 2024 | 2024-03-15-newsletter | EMAIL_CAMPAIGN_2024_03_15_10_22 | BF2024_US_EN_PMax_v2
    | q4_2024_b2b_abm_tier1 | newsletter-142 | 20240315_launch | fb_cpc_25-34_F_v3 | signup_v2_step3_A | 夏のセール
    | customer-survey-2024 | member2024 | WK12_NL_DE_CRM_B2C | season 2023-2024 | 15.03.2024 news | Video 50%
    | FY25Q1_EMEA_Webinar_K8s | BlackFridayCyberMonday2024 | PlayVideoOnHomePage | python 3.12.1 | rapid100
"""


def test_ordinary_names_stay_whole():
    names = [name.strip() for name in NAMES.split("|")]
    assert [masked_text(name, 100) for name in names] == names


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("welcome jane.doe@example.com", "welcome _masked_"),
        ("jane%40example.com", "_masked_"),
        ("user-48213", "user-_masked_"),
        ("sms +47 912 34 567", "sms _masked_"),
        ("(555) 123-4567", "_masked_"),
        ("QQ123456C", "_masked_"),
        ("a1b2c3d4e5-EMAIL_2024_03_15", "_masked_-EMAIL_2024_03_15"),
        ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc", "_masked_"),
        (" two\r\n\0lines\u202e ", "two lines"),
    ],
)
def test_a_persons_id_is_masked(text, kept):
    assert masked_text(text, 100) == kept


def test_random_ids_are_masked():
    draw = random.Random(1).randbytes
    for _ in range(200):
        for token in (str(uuid.UUID(bytes=draw(16))), draw(16).hex(), base64.urlsafe_b64encode(draw(33)).decode()):
            assert "_masked_" in masked_text(f"winback {token}", 100)


@pytest.mark.slow
@given(st.text())
def test_any_text_becomes_one_short_line(text):
    kept = masked_text(text, 20)
    assert len(kept.encode().decode()) <= 20
    assert len(kept.splitlines()) <= 1
