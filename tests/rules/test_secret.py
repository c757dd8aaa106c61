import pytest

from tests.support import INDEX, STORE, entry, findings_in, note, store
from tests.tokens import SECRETS, TOKEN


@pytest.mark.parametrize(("shape", "value"), SECRETS, ids=range(len(SECRETS)))
def test_found_and_masked(repo, shape, value):
    files = store(oven=f"Use {shape.format(value)} for it. \n")
    assert [finding["path"] for finding in findings_in(files, "secret")] == [f"{STORE}/oven.md"]
    repo.write(files)
    assert value not in repo.run("fix", "--diff").out + repo.run("search", "use", "it").out


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "sk-ant-your-key-here-please-replace-it",
        "AKIAIOSFODNN7" + "EXAMPLE",
        "API_KEY=${PAY_API_KEY}",
        "password: <your password>",
        "Password: hashed with argon2id",
        "Password: `input#password`",
        "password = os.environ['DB_PASSWORD']",
        "Token = SHA256(plainText)",
        "postgres://postgres:postgres@localhost/shop",
        "https://user:password@example.com",
        "Fixed in 3f2a91c5d7e8b9a0c1d2e3f4a5b6c7d8e9f0a1b2, see "
        "task-runner-skips-empty-queues-at-night",
        "-----BEGIN RSA " + "PRIVATE KEY----- opens such a file",
    ],
)
def test_placeholders_pass(text):
    assert not findings_in(store(oven=text + "\n"), "secret")


@pytest.mark.parametrize(
    "command",
    [
        *(
            ["check", "--advice", "--since", "HEAD", "--format", name]
            for name in ("text", "json", "github", "sarif", "markdown")
        ),
        ["status"],
        ["status", "--format", "json"],
        ["search", "oven"],
        ["search", "oven", "--format", "json"],
        ["fix"],
    ],
)
def test_no_output_shows_a_secret(repo, command):
    repo.commit(store("tray", "gone") | {INDEX: entry("tray") + entry("gone", TOKEN)})
    text = note("oven", f"oven {'x' * 140} {TOKEN}\n", description=f"{TOKEN} #1", type=TOKEN)
    repo.write(
        {
            f"{STORE}/oven.md": text,
            f"{STORE}/gone.md": None,
            INDEX: repo.read(INDEX) + f"- [{TOKEN}]({TOKEN}.md)\n",
        }
    )
    result = repo.run(*command)
    assert result.out
    assert TOKEN[4:12] not in result.out + result.err


def test_a_second_secret_in_a_note_is_new(repo):
    repo.commit(store(oven=f"{TOKEN}\n"))
    repo.stage(store(oven=f"Moved down.\n{TOKEN}\n"))
    assert not repo.findings("secret", "--staged")
    repo.stage(store(oven=f"{TOKEN[:-1]}_\n{SECRETS[3][0].format(SECRETS[3][1])}\n"))
    assert repo.findings("secret", "--staged")
