import pytest

from proxy.rewriting.csp import Policies


@pytest.mark.parametrize(
    ("policy", "nonce"),
    [
        ("img-src 'none'", ""),
        ("default-src 'self'", ""),
        ("default-src 'none'", None),
        ("script-src 'nonce-aB3+/=' 'strict-dynamic'; require-trusted-types-for 'script'", "aB3+/="),
        ("script-src 'self' 'strict-dynamic' 'sha256-x'", None),
        ("script-src 'self'; connect-src https://api.test", None),
        ("script-src 'none'; script-src-elem 'self'", ""),
        ("script-src 'none'; script-src 'self'", None),
        ("default-src 'self', script-src 'nonce-a'", "a"),
        ("script-src 'nonce-a', script-src 'nonce-b'", None),
        ("script-src 'nonce-\"><b>'", None),
        ("DEFAULT-SRC HTTPS:", ""),
        ("default-src www.site.test", ""),
        ("default-src *.site.test", ""),
        ("default-src https://www.site.test/js/", None),
        ("default-src www.site.test:8443", None),
        ("sandbox allow-scripts", None),
        ("sandbox allow-scripts allow-same-origin", ""),
    ],
)
def test_nonce(policy, nonce):
    policies = Policies("https://www.site.test")
    policies.add(policy)
    assert policies.nonce() == nonce


def test_a_policy_that_only_reports_lends_its_nonce_and_blocks_nothing():
    policies = Policies("https://site.test")
    policies.add("script-src 'nonce-a'; connect-src 'none'", enforced=False)
    assert policies.nonce() == "a"


def test_many_nonces_are_not_each_tried_against_many_policies(monkeypatch):
    policies, tries, allows = Policies("https://site.test"), [], Policies._allows
    policies.add("".join(f"script-src 'self' 'nonce-{number}'," for number in range(200)) + "connect-src 'none'")
    monkeypatch.setattr(Policies, "_allows", lambda *arguments: tries.append(1) or allows(*arguments))
    assert policies.nonce() is None
    assert len(tries) < 10 * 201
