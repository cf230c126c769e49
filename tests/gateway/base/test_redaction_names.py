"""Passwords with a telling name beside them, and text that only names a secret."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.gateway.base.redaction import LOOK_BACK, find_secrets, redact, redact_pieces, redact_text

PASSWORD = "Vq7mKt29xLw"
HEX = "5d20be77c1aa4f0e9b3c6d41e8f7a902"
WORDS = (
    "Passwort,Kennwort,Datenbankpasswort,Mot de passe,Contraseña,Clave,Senha,Palavra-passe,Wachtwoord,Hasło,Heslo,"
    "Lösenord,Passord,Adgangskode,Salasana,Jelszó,Lozinka,Parola,Parolă,Şifre,Пароль,Κωδικός,Κωδικός πρόσβασης,PW"
)
NAMED = [
    *(f"{word}: §" for word in WORDS.split(",")),
    "ПАРОЛЬ: §",
    "Пароль администратора: «§»",
    "Passwort (Staging): „§“",
    "DB_PASSWORT=§",
    "**Mot de passe\xa0:** `§`",
    "Das Passwort lautet §.",
    "Пароль от базы — §",
    "La contraseña de la base de datos es §",
    "Password (staging): §",
    "**Password (staging):** `§`",
    "Password [read-only] = §",
    "The password for the admin user is §.",
    "The password, as of Monday, is §",
    "Log in as ana with password §, then wait",
    "Password:\n```\n§\n```",
    "password: |\n  §\nport: 5432",
    "user:ana pass:§",
    "Credentials: ana@example.com / §",
    "Use `ana@example.com` / `§`",
    "Login (staging): ana/§",
    "Zugangsdaten: ana / §",
    "User/password: ana / §",
    "| DB_PASSWORD | `§` |",
    "| **Password** (staging) | the shop | § |",
    "| Пароль | § |",
    "| User | Password | Host |\n|---|---|---|\n| ana | none | web01a |\n| ben | § | web02a |",
    "User | Passwort\r\n--- | ---\r\nana | §\r\n",
    " id | password\n----+---------\n  1 | §",
    "│ user │ password │\n├──────┼──────────┤\n│ ana  │ § │",
    "name,url,username,password\nshop,https://example.com,ana2024,§",
    '"user";"password";"note"\n"Ruiz; Ana";"§";"x"',
    "user\tpassword\nana\t§",
    "machine git.internal login ana password §",
    "machine git\n  login ana\n  password §\n",
    "machine git.internal password § login ana",
    "default login ana password §",
    "db.internal:5432:shop:ana:§",
    "echo '*:*:*:ana:§' > ~/.pgpass",
    "define( 'DB_PASSWORD', '§' );",
    '<add key="MailPassword" value="§"/>',
    '<Pass encoding="base64">§</Pass>',
    'network={\n psk="§"\n}',
    'val password: String = "§"',
    "requirepass §",
]
CASES = [
    *((text, value) for text in NAMED for value in (PASSWORD, "Summer2024!")),
    *((text, HEX) for text in ("reset_token: §", "API key (staging): §", "| GH_TOKEN | § |", "Токен: §")),
    ("machine git.internal login ana password §", "plumorbit"),
    ("localhost:5432:shop:ana:§", "plumorbit"),
    ("Пароль: §", "Привет2024"),
    ("SENHA=§", "plumorbit"),
    ("ana:$apr1$§", "r31abcde$HqJZimcKQFAMYayBlzkrA/"),
    ("Private-Lines: 2\n§\nPrivate-MAC: 0", f"{HEX}{HEX}\nAbc="),
    ("Published with §.", f"rubygems_{HEX}"),
]
HARMLESS = [
    "existingSecret: shop-postgres",
    "The secret is k8s-managed",
    "imagePullSecret: registry-login",
    "secret: k8s-managed",
    "| AUTH_TOKEN | VITE_WEB3AUTH_CLIENT_ID |",
    "refreshToken = body?.refreshToken;",
    "API_KEY=placeholder",
    "tlsSecret: shop-tls",
    "The password is 1Password-managed, and the token is base64-encoded",
    'api_key = "OPENAI_API_KEY"',
    "Password (staging): ask Ana",
    "Password (staging): see OPS-1234",
    "Fixed the password in login: 3f78685",
    "Password (hashed): argon2id",
    "Пароль: неверный",
    "Passwort: siehe Tresor",
    "Das Passwort ist abgelaufen",
    '"password": "Mot de passe"',
    "  current_password: Contraseña actual",
    "| DB_PASSWORD | The database's password | required | v1.2.0 |",
    "| password | varchar(255) | bcrypt |",
    "| Token | Value |\n|---|---|\n| gray500 | #6b7280 |",
    "| Test | Pass |\n|---|---|\n| login | 120ms |",
    "--- PASS: TestUpload2Parts (0.01s)",
    "All tests pass in 3m20s",
    "Login: src/auth2/login.ts",
    "Ask ana@example.com / ben2@example.com",
    "The default login and password are in the vault",
    "machine git.internal login ana password $GIT_PASSWORD",
    "arn:aws:logs:*:*:log-group:shop",
    "2001:4860:abcd:beef:cafe",
    "function open(privateKey: Uint8Array, token: string)",
    "secret := &corev1.Secret{}",
    "unlock_url(unlock_token: @token)",
    "let private_key = vec![0u8; 32];",
    "reset_password: Reset",
]


@pytest.mark.parametrize(("template", "value"), CASES)
def test_only_the_named_value_goes(template, value):
    text = "Notes\n" + template.replace("§", value)
    assert [text[found.start : found.end] for found in find_secrets(text)] == [value]
    assert find_secrets(redact_text(text)) == []


@pytest.mark.parametrize("text", HARMLESS)
def test_text_that_only_names_a_secret_stays(text):
    assert redact_text(text) == text


@pytest.mark.parametrize("template", NAMED)
def test_a_password_split_between_chunks_goes(template):
    text = template.replace("§", PASSWORD)
    for cut in range(1, len(text)):
        seen = "".join(redact_pieces([redact_text(text[:cut]), redact_text(text[cut:])], LOOK_BACK))
        assert PASSWORD[:4] not in seen, cut
        assert PASSWORD[-4:] not in seen, cut


def test_a_field_is_named_in_the_same_ways():
    clean, _ = redact({"Пароль": PASSWORD, "pw": PASSWORD, "pass": "second", "existingSecret": "shop-pg16"})
    mark = "[REDACTED:password]"
    assert clean == {"Пароль": mark, "pw": mark, "pass": "second", "existingSecret": "shop-pg16"}


PIECES = [piece for text in NAMED for piece in text.split("§")] + HARMLESS + [PASSWORD, HEX, *"\n|,\t :"] * 8


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_masking_twice_changes_nothing(text):
    assert find_secrets(redact_text(text)) == []
