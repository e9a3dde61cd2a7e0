import pytest

from faultatlas_miner.parse.redaction import hide_homes, redact

SECRET = "Zq7" + "x9Kd" * 9


@pytest.mark.parametrize(
    "form",
    [
        "ghp_{}",
        "env {{'HOSTNAME': 'box', 'STORE_API_TOKEN': '{}', 'RANK': '0'}}",
        "export AWS_SECRET_ACCESS_KEY={}",
        "BOS_SK={}",
        '"password": "{}"',
        "db_password: {}",
        "Client(api_key='{}')",
        "login(token='{}')",
        "--token {}",
        "Command '['mysql', '--password', '{}']' returned",
        '["login", "--api-token", "{}"]',
        "os.environ.setdefault('API_KEY', '{}')",
        "[('password', '{}')]",
        "https://{}@git.example.com/a.git",
        "AK = '{}'",
        "wandb.login(key='{}')",
        "connect(pwd='{}')",
        "Authorization: Bearer {}",
        "https://builder:{}@mirror.example.com/simple",
        "https://example.com/a?X-Amz-Signature={}&b=1",
        "密码：{}",
        'os.environ["EB_ACCESS_TOKEN"] = "{}"',
        "AWS_SECRET_ACCESS_KEY=/{}",
        "PASSWORD=ab&{}",
        "'DB_PASSWORD_PROD': '{}'",
        "API Key: {}",
        "**password**: `{}`",
        'password: str = "{}"',
        "&quot;password&quot;: &quot;{}&quot;",
        "mysql://root:a@{}@host/db",
        "https://example.com/a?authorization=bce-auth-v1/{}",
        "HF_TOKEN=\x1b[32m{}\x1b[0m",
        "-----BEGIN RSA PRIVATE KEY-----\n{0}\n{0}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secrets_are_overwritten(form):
    text = f"before {form.format(SECRET)} after"
    clean = redact(text)
    assert SECRET[:12] not in clean
    assert (len(clean), clean[:7], clean[-6:]) == (len(text), "before ", " after")
    assert redact(clean) == clean


def test_a_word_in_an_environment_dump_is_a_secret_too():
    assert redact("DB_PASSWORD=swordfish") == "DB_PASSWORD=*********"
    assert redact("('password', 'admin123')") == "('password', '********')"
    assert redact("user=root;Password=swordfish;") == "user=root;Password=*********;"
    assert redact("['--password', 'swordfish']") == "['--password', '*********']"


@pytest.mark.parametrize(
    "code",
    [
        "pad_token = '[PAD]'",
        "tokenizer(text, eos_token='</s>', return_token_type_ids=False)",
        "token = tokens[0]",
        "PAD_TOKEN = 0",
        'batch = {"token": flipped_input_tensor}',
        "def f(token: paddle.static.Variable):",
        "f(cls_token=self.cls_token_v2_embed, first_token=outputs.logits_2d_x)",
        "MAX_TOKEN=seq_len",
        "x=1;token=tokenizer.cls_token",
        "load(key='resnet50vdssldv2pretrained')",
        "['password','address1']",
        "pwd = 'output'",
        "columns = ['name', 'password', 'address', 'token', 'ernie-3.0-base-zh']",
        "add_argument('--password', '--pass-word')",
        "sorted(rows, key='length')",
        "pwd = '/home/work'",
        "ssh://git@example.com/a.git",
        "def login(password: Optional[str], secret: bytes):",
        "TOKENIZERS_PARALLELISM=false MAX_TOKEN_COUNT=512",
        "UNK_TOKEN = 'unknown'",
        "SORT_KEY = 'length'",
        "password = getpass()",
        "api_key=os.environ['KEY']",
        "SyntaxError: unexpected token: identifier",
        "task-1234567890123456789012345",
    ],
)
def test_code_about_tokens_still_runs(code):
    assert redact(code) == code


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("/home/wen/a.py", "~/a.py"),
        ("/Users/wen/a.py", "~/a.py"),
        (r"C:\Users\Wen Li\a.py", r"~\a.py"),
        (r"...\\users\\wen\\a.py", r"...~\\a.py"),
        ("/usr/lib/a.py", "/usr/lib/a.py"),
    ],
)
def test_hide_homes(text, hidden):
    assert hide_homes(text) == hidden
