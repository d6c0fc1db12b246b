import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wellkept._core.secrets import find_secrets, looks_secret, redact

# Built from parts, so that no scanner takes this file for a leak.
NOISE = "q7Zr2LmX9vTb4KcW8nYd3HsF6gJp1AeU5oRi"
PEM = "-----{} RSA PRIVATE" + " KEY-----"
PREFIXES = ["sk-", "sk-ant-api03-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-"]
PREFIXES += ["hf_", "xoxb-", "AIza", "npm_", "gsk_", "whsec_", "ya29.", "123456789:AA"]


@pytest.mark.parametrize(
    "secret",
    [
        *(prefix + NOISE for prefix in PREFIXES),
        "AKIA" + NOISE.upper()[:16],
        f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}",
        f"{PEM.format('BEGIN')}\n{NOISE}\n{PEM.format('END')}",
        "4111 1111 1111 1111",
        "5500-0000-0000-0004",
        "378282246310005",
        "3782 822463 10005",
    ],
)
def test_a_secret_with_a_known_shape_is_found_exactly(secret):
    assert find_secrets(f"Use {secret}, please") == [(4, 4 + len(secret))]
    assert redact(f"请用{secret}谢谢") == "请用[redacted]谢谢"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("my password is {}", "hunter2"),
        ("My password is {}.", "swordfish"),
        ("My password is {} and I like tea", "swordfish"),
        ("the password for my bank account is {} ok", "Tr0ub4dor&3"),
        ("I changed my password to {} today", "hunter2"),
        ('my password is "{}" now', "two words"),
        ("my passphrase is {}. Thanks", "purple horse battery staple"),
        ("My PIN is {}.", "4821"),
        ("DB_PASSWORD={}", "swordfish"),
        ("PGPASSWORD={} psql", "swordfish"),
        ('{{"accessToken": "{}"}}', NOISE),
        ("aws_secret_access_key = {}", NOISE),
        ("My wifi pw is {}", "Xy7!abcd"),
        ("The door code is {}.", "4417"),
        ("My SSN is {}", "123-45-6789"),
        ("my api key is {}", "abcd1234efgh"),
        ("Authorization: Bearer {}", NOISE),
        ("postgresql://app:{}@db.example/main", "p@ss:w0rd"),
        ("redis://:{}@cache.example", "swordfish"),
        ("in 2024 {} 12/27", "4111 1111 1111 1111"),
        ("cut short: {}", f"{PEM.format('BEGIN')}\n{NOISE}"),
    ],
)
def test_only_the_secret_is_taken_out_of_its_sentence(template, secret):
    assert redact(template.format(secret)) == template.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password and my password is not working.",
        "My password is expired. The password is wrong! The password is too short",
        "Send the password to Alice, and use the password to log in.",
        "The secret is patience. The token is invalid. The pin is on the map.",
        "max_tokens=4096, max_tokens: 100000000, tokens: 12345678",
        "Order 4111111111111111 and order #4111111111111111 have shipped",
        "Order 112-4839201-5582910, phone +1 415 555 0132, time 1700000000000",
        "4111 1111 1111 1112 fails its check digit; pi is 3.4111111111111111",
        "https://example.com:8080/a@b and ssh://git@example.com:22/x",
        "sk-learn-compatible-estimators and hf_hub_download_timeout_seconds",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, the bearer of responsibilities",
        "password=${DB_PASSWORD} password: ****** password: str",
        "",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        *((name, "x", True) for name in ("password", "api_key", "apiKey", "X-API-Key", "token")),
        *((name, "x", True) for name in ("client_secret", "Authorization", "GITHUB_TOKEN")),
        ("pin", 1234, True),
        ("note", f"sk-{NOISE}", True),
        ("number", 4111111111111111, True),
        ("options", {"headers": [{"cookie": "a=b"}]}, True),
        *((name, 100, False) for name in ("max_tokens", "max_token", "token_limit", "limit")),
        *((name, "x", False) for name in ("sort_key", "key", "author", "tokenizer", "passenger")),
        ("auth", True, False),
        ("order_id", 4111111111111111, False),
        ("options", {"retries": [1, 2]}, False),
    ],
)
def test_parameters_are_judged_by_name_and_value(name, value, secret):
    assert looks_secret(name, value) is secret


@pytest.mark.parametrize(
    "template",
    [
        "Mi contraseña del banco es {}.",
        "Mein WLAN-Passwort lautet „{}“, bitte merken.",
        "Mon mot de passe : {}",
        "La mia password è {}",
        "Мой пароль — {}",
        "我的密码是{}。",
        "비밀번호는 {}입니다",
    ],
)
def test_a_password_is_found_in_other_languages(template):
    assert redact(template.format("Sonne123!x")) == template.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "Mein Passwort ist seit 12.03.2024 abgelaufen.",
        "Olvidé mi contraseña. Uso Office365.",
        "Das Passwort muss 12-stellig sein.",
        "Ela desenha no Office365.",
    ],
)
def test_talk_of_passwords_in_other_languages_is_left_alone(text):
    assert redact(text) == text


def test_a_value_that_holds_itself_is_judged():
    loop = []
    loop.append(loop)
    assert not looks_secret("items", loop)


@pytest.mark.parametrize(
    "unit", ["sk-", "eyJ", "1111 ", "://a:", "password ", "token=", "password for ", "a", "'pin:"]
)
def test_long_repetitive_text_is_searched_to_its_end(unit):
    assert redact(unit * 20_000 + f" ; ghp_{NOISE}").endswith("[redacted]")


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([f"sk-{NOISE}", "password is ", " ", "a1", '"', "://u:", "@"])))
def test_spans_are_ordered_and_apart(parts):
    text = "".join(parts)
    edges = [edge for span in find_secrets(text) for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)
