"""Made-up secrets that must never show, and look-alikes that must pass unharmed.

The secrets are assembled when this module loads, so that no scanner flags the repository.
"""

import base64
import random
import string
from typing import NamedTuple


class Planted(NamedTuple):
    line: str
    secret: str


_ALNUM = string.ascii_letters + string.digits
_UPPER = string.ascii_uppercase + "234567"
_HEX = "0123456789abcdef"
_dice = random.Random(8470)  # Seeded: every process plants the same values.


def _noise(length: int, alphabet: str = _ALNUM) -> str:
    return "".join(_dice.choices(alphabet, k=length))


def _plant(template: str, *pieces: str) -> Planted:
    secret = "".join(pieces) or f"{_noise(6, string.ascii_lowercase)}7{_noise(9)}"
    return Planted(template.replace("§", secret), secret)


def _base64(text: str) -> str:
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def _key(label: str, newline: str = "\n", *, fields: str = "", ended: bool = True) -> Planted:
    body = [_noise(64, _ALNUM + "+/") for _ in range(4)]
    begin, end = (f"-----{edge} {label.replace('§', 'PRIVATE' + ' KEY')}-----" for edge in ("BEGIN", "END"))
    lines = [begin + fields, *body, _noise(6) + "==", *([end] if ended else [])]
    return Planted(f"The deploy key: {newline.join(lines)}", body[2])


SECRETS: dict[str, Planted] = {
    "aws_id": _plant("The uploader runs as §.", "AK", "IA", _noise(16, _UPPER)),
    "aws_secret": _plant("aws_secret_access_key = §", _noise(12), "/", _noise(14), "+", _noise(12)),
    "google": _plant("Maps calls use § for now", "AI", "za", _noise(35)),
    "google_oauth": _plant("The client has §", "GOC", "SPX-", _noise(28)),
    "azure_storage": _plant("AccountName=logs;AccountKey=§;EndpointSuffix=example.net", _noise(86), "=="),
    "azure_client": _plant("The app registration has §", _noise(3), "8Q", "~", _noise(34)),
    "azure_sas": _plant("https://files.example.com/a.zip?sv=2024-05-04&sig=§&sp=r", _noise(43), "%3D"),
    "anthropic": _plant("Retried with § and it worked", "sk-", "ant-", "api03-", _noise(93), "AA"),
    "openai": _plant("Retried with § and it worked", "sk-", "proj-", _noise(40), "_", _noise(40)),
    "openai_legacy": _plant("OpenAI('§')", "sk", "-", _noise(48)),
    "huggingface": _plant("Logged in with §", "hf", "_", _noise(34, string.ascii_letters)),
    "xai": _plant("Grok takes §", "xa", "i-", _noise(80)),
    "groq": _plant("Groq takes §", "gs", "k_", _noise(52)),
    "github": _plant("git clone https://§@git.example.com/acme/app", "gh", "p_", _noise(36)),
    "github_app": _plant("The job got §", "gh", "s_", _noise(36)),
    "github_fine_grained": _plant("Pushed with §", "github", "_pat_", _noise(22), "_", _noise(59)),
    "gitlab": _plant("The mirror uses §", "gl", "pat-", _noise(20)),
    "slack": _plant("The bot is §", "xo", "xb-", _noise(12, string.digits), "-", _noise(24)),
    "slack_webhook": _plant("https://hooks." + "slack.com/services/T0AB12CD3/B0EF45GH6/§", _noise(24)),
    "stripe": _plant("Charges go through §", "sk", "_live_", _noise(24)),
    "npm": _plant("Published with §", "np", "m_", _noise(36)),
    "pypi": _plant("Uploaded with §", "py", "pi-", "AgEI", _noise(80)),
    "sendgrid": _plant("Mail goes out with §", "S", "G.", _noise(22), ".", _noise(43)),
    "jwt": _plant("The session was §", _base64('{"alg":"HS256"}'), ".", _base64('{"sub":"ana"}'), ".", _noise(43)),
    "handoff": _plant("Connect with §", "ho", "f_", _noise(20), "-", _noise(22)),
    "pem": _key("RSA §"),
    "pem_encrypted": _key("RSA §", fields="\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n", ended=False),
    "pem_escaped": _key("§", "\\n"),
    "pem_unterminated": _key("EC §", ended=False),
    "openssh": _key("OPENSSH §"),
    "pgp": _key("PGP § BLOCK", fields="\nComment: release signing\n"),
    "dsn": _plant("postgresql://app:§@db.example.com:5432/shop"),
    "dsn_no_user": _plant("redis://:§@cache.example.com/0"),
    "dsn_unescaped": _plant("mysql://root:§@db.example.com/shop", _noise(5), "@", _noise(4), "#/", _noise(5)),
    "jdbc": _plant("jdbc:postgresql://db.example.com/shop?user=app&password=§&ssl=true"),
    "odbc": _plant("Server=db;Uid=sa;Pwd=§;Encrypt=yes"),
    "libpq": _plant("host=db user=app password=§ dbname=shop", _noise(10, string.ascii_lowercase)),
    "query": _plant("GET https://api.example.com/v1/items?access_token=§&page=2"),
    "bearer": _plant("curl -H 'Authorization: Bearer §' https://api.example.com"),
    "basic": _plant("Authorization: Basic §", _base64("ana:" + _noise(11))),
    "api_key_header": _plant("X-API-Key: §", _noise(32, _HEX)),
    "cookie": _plant("Cookie: theme=dark; session=§; lang=en"),
    "curl_user": _plant("curl -u ana:§ https://api.example.com"),
    "flag": _plant("dbtool --password § --verbose"),
    "mysql": _plant("mysql -u root -p§ shop"),
    "sql": _plant("ALTER ROLE app WITH PASSWORD '§';"),
    "dotenv": _plant("DB_PASSWORD=§"),
    "dotenv_word": _plant("PGPASSWORD=§ psql shop", _noise(9, string.ascii_lowercase)),
    "dotenv_symbols": _plant("SMTP_PASS=§", _noise(4), "&$;", _noise(4), "!#"),
    "shell": _plant('export SESSION_SECRET="§"', _noise(64, _HEX)),
    "yaml": _plant("database:\n  password: §\n  port: 5432", _noise(10, string.ascii_lowercase)),
    "kubernetes": _plant("- name: DB_PASSWORD\n  value: §"),
    "json": _plant('{"clientSecret": "§", "region": "eu"}'),
    "json_escaped": _plant('{\\"password\\": \\"§\\"}'),
    "toml": _plant('api_key = "§"'),
    "passphrase": _plant("passphrase = '§'", "plum orbit ", "candle fjord"),
    "xml": _plant("<password>§</password>"),
    "markdown": _plant("- **Password:** `§`"),
    "sentence": _plant("The staging password is §."),
    "cjk_assignment": _plant("请设置DB_PASSWORD=§然后重启"),
    "cjk_token": _plant("令牌是§请勿外传", "gh", "p_", _noise(36)),
    "cjk_sentence": _plant("数据库密码是§，不要外传"),
}

HARMLESS: list[str] = [
    "Fixed in 9e516f6, reverted by 3f786850e387550fdab836ed7e6dc881de23001b",
    "sha256: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
    "idempotency_key=123e4567-e89b-42d3-a456-426614174000",
    "src/auth/token.py:42 and tests/secrets/test_password_reset.py::test_expired_token",
    "C:\\Users\\ana\\keys\\notes.txt",
    "Finish the password reset flow",
    "token: expired at midnight",
    "The password is stored in the vault, and the token is refreshed hourly.",
    "task-runner-configuration-for-the-nightly-build-2024",
    "Bearer authentication is described under Authorization: Bearer tokens",
    'token = request.headers.get("Authorization")',
    "def login(user: str, password: str) -> Token:",
    "password: str",
    "connect(user=user, password=password, api_key=settings.api_key)",
    'password = input("Password: ")',
    'API_KEY = os.environ["API_KEY"]',
    "max_tokens=4096",
    "page_token=CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA",
    "PWD=/home/x",
    "DB_PASSWORD=$DB_PASSWORD",
    "DB_PASSWORD=${X}",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "api_key: <your key>",
    "OPENAI_API_KEY=sk-...",
    "password=***",
    "DB_PASSWORD_FILE=/run/secrets/db",
    "postgresql://app:${DB_PASSWORD}@db.example.com/shop",
    "https://example.com:8443/users/ana@example.com",
    "git@git.example.com:acme/app.git",
    "Use the --password flag, or docker login --password-stdin",
    "Fixed auth: 3f78685. Auth: OAuth2, and the token is sha256-hashed",
    'headers["Authorization"] = f"Bearer {token}"',
    "All tests pass: 128/128",
    "The file starts with -----BEGIN RSA PRIVATE" + " KEY----- and is not checked in.",
    "重启redis后连接超时，密码是正确的",
]
