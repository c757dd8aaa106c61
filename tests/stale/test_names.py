import json

import pytest

from tests.support import STORE, note, store


def stale(repo, rule, text, before, after):
    repo.commit(before | store(pay=text + "\n"))
    repo.commit(after)
    return [finding["reference"] for finding in repo.findings(rule)]


@pytest.mark.parametrize(
    ("name", "path", "source"),
    [
        ("charge_card", "a.py", "class A:\n    async def charge_card(self): ...\n"),
        ("MAX_TRIES", "a.py", "MAX_TRIES: int = 3\n"),
        ("PAY_URL", "a.py", 'url = os.environ["PAY_URL"]\n'),
        ("PAY_URL", "a.ts", "const url = process.env.PAY_URL;\n"),
        ("chargeCard", "a.ts", "export const chargeCard = async () => 1;\n"),
        ("chargeCard", "a.js", "class A {\n  chargeCard(order) {\n  }\n}\n"),
        ("ChargeCard", "a.go", "func (p *Pay) ChargeCard() error {\n"),
        ("Ledger", "a.rs", "pub(crate) struct Ledger;\n"),
        ("chargeCard", "A.java", "  public static List<Pay> chargeCard(Order order) {\n"),
        ("charge_card", "a.c", "static int *charge_card(int order)\n{\n"),
        ("chargeCard", "a.kt", "suspend fun Order.chargeCard() = 1\n"),
        ("charge_card", "a.rb", "\ufeffdef charge_card\r\nend\r\n"),
        ("charge_card", "bin/pay", "charge_card() {\n}\n"),
        ("--dry-run", "a.py", 'parser.add_argument(\n    "--dry-run",\n)\n'),
        ("--dry-run", "a.go", 'cmd.Flags().BoolVar(&dry, "dry-run", false, "")\n'),
        ("--dry-run", "a.sh", "case $1 in\n  -n|--dry-run) dry=1 ;;\nesac\n"),
    ],
)
def test_a_declared_name_goes(repo, name, path, source):
    keep_nothing_alive = dict.fromkeys(
        ["CHANGELOG.md", "guide.rst", ".history/a.py", "pnpm-lock.yaml"], name
    )
    keep_nothing_alive[path] = "\n"
    text = f"Mind `{name}`.\n\nAgain: `{name}`."
    assert stale(repo, "stale-symbol", text, {path: source}, keep_nothing_alive) == [name]


@pytest.mark.parametrize(
    ("text", "source", "after"),
    [
        ("Mind `charge_card`.", "from bank import charge_card\ncharge_card(1)\n", {}),
        ("Mind `charge_card`.", '# def charge_card():\nx = "def charge_card():"\n', {}),
        ("Mind `old_total`.", "def f():\n    old_total = 1\n", {}),
        ("Mind `--no-verify`.", 'run([\n    "git",\n    "--no-verify",\n])\n', {}),
        ("Mind `charge_card`.", "def charge_card(): ...\n", {"b/c.py": "def charge_card(): ...\n"}),
        ("Mind `charge_card`.", "def charge_card(): ...\n", {"jobs.yml": "run: charge_card\n"}),
        (
            "Mind `--dry-run`.",
            'p.add_argument("--dry-run")\n',
            {"b.py": "def main(dry_run: bool): ...\n"},
        ),
        ("We removed `charge_card()`.", "def charge_card(): ...\n", {}),
        ("`charge_card` → `collect`", "def charge_card(): ...\n", {}),
        ("Mind charge_card.", "def charge_card(): ...\n", {}),
    ],
)
def test_left_alone(repo, text, source, after):
    assert stale(repo, "stale-symbol", text, {"a.py": source}, {"a.py": "\n"} | after) == []


@pytest.mark.parametrize(
    ("path", "found"),
    [(".history/a_1.py", []), (".editor/History/a.py", []), ("history/a.py", ["charge_card"])],
)
def test_an_editors_old_copy_declares_nothing(repo, path, found):
    before = {path: "def charge_card(): ...\n"}
    assert stale(repo, "stale-symbol", "Mind `charge_card`.", before, {path: None}) == found


def test_a_name_that_went_before_the_line_was_written_is_not_stale(repo):
    repo.commit({"a.py": "def charge_card(): ...\n"})
    repo.commit({"a.py": "\n"})
    repo.commit(store(pay="The bank's `charge_card()` is slow.\n"))
    assert not repo.findings("stale-symbol")


def test_the_commit_that_removed_it_is_named_after_edits_and_a_move(repo):
    declaration = "def charge_card(): ...\n"
    repo.commit({"a.py": declaration} | store(pay="Mind `Pay.charge_card()`.\n"))
    for number in range(20):
        repo.commit({"a.py": f"{declaration}# {number}\n"})
    repo.commit({"a.py": "\n", "b.py": declaration})
    repo.commit({"b.py": declaration + "# edit\n"})
    removal = repo.commit({"b.py": "\n"})
    repo.commit({"b.py": "# later\n", "a.py": "# later\n"})
    assert f"from `b.py` in {removal[:7]}" in repo.findings("stale-symbol")[0]["message"]


def test_the_change_that_removes_it_is_told_without_history(repo, tmp_path):
    repo.commit({"a.py": "def charge_card(): ...\n"} | store(pay="Mind `charge_card()`.\n"))
    shallow = repo.clone(tmp_path / "shallow", "--depth=1")
    shallow.stage({"a.py": "def collect(): ...\n"})
    assert "stale-symbol" in shallow.run("check", "--staged").out


def test_a_marked_mention_does_not_hide_the_next(repo):
    text = "Mind `charge_card`. <!-- memguard: ignore stale-symbol -->\n\nCall `charge_card`."
    stale(repo, "stale-symbol", text, {"a.py": "def charge_card(): ...\n"}, {"a.py": "\n"})
    assert [finding["line"] for finding in repo.findings("stale-symbol")] == [10]
    assert repo.report()["ignored"] == 1


# Each row has a flag, a file, and the text with which that file declares the flag.
FLAGS = [
    ("--ruby-on", "on.rb", 'opts.on("-n", "--ruby-on NAME", "Help") { }'),
    ("--no-ruby-color", "bin/on", "opts.on '--[no-]ruby-color'"),
    ("--thor-option", "thor.rb", "  method_option :thor_option, type: :string"),
    ("-go-flag", "flag.go", 'var a = flag.Bool("go-flag", false, "")'),
    ("--go-set", "set.go", 'fs.DurationVar(&cfg.Wait, "go-set", 0, "")'),
    ("--go-cobra", "cobra.go", 'root.PersistentFlags().StringP(\n\t"go-cobra", "c", "", "")'),
    ("--go-urfave", "cli.go", '&cli.IntFlag{\nAliases: []string{"u"},\nName: "go-urfave",\n}'),
    ("--kong-url-field", "kong.go", '\tKongURLField string `help:"Where."`'),
    ("--kong-named", "named.go", '\tOther bool `name:"kong-named" help:"What."`'),
    (
        "--clap-field",
        "field.rs",
        "#[arg(\r\n short,\r\n long\r\n)]\r\n/// A.\r\npub clap_field: u8,",
    ),
    ("--clap-second", "second.rs", "#[arg(short)]\n#[arg(long)]\n#[other]\nclap_second: u8,"),
    ("--no-thor-fast", "fast.rb", "method_option :thor_fast, type: :boolean"),
    ("--no-kong-color", "color.go", 'KongColor bool `help:"A" negatable:""`'),
    ("--clap-named", "named.rs", '#[arg(long = "clap-named")]\nother: bool,'),
    ("--clap-built", "built.rs", 'Arg::new("a").long("clap-built")'),
    ("--clap-macro", "macro.rs", 'arg!(-m --"clap-macro" <FILE> "Help")'),
    ("--picocli", "Pico.java", '@Option(names = {"-p", "--picocli"})'),
    ("--jcommander", "Main.java", '@Parameter(names = "--jcommander")'),
    ("--commons-add", "Add.java", 'options.addOption("a", "commons-add", false, "Help");'),
    ("--commons-built", "Built.java", 'Option.builder("b").longOpt("commons-built").build();'),
    ("--shell-case", "case.sh", "  --other | --shell-case=*) shift ;;"),
    ("--shell-test", "test.sh", 'if [ "$1" = "--shell-test" ]; then'),
    ("--shell-getopt", "getopt.sh", 'getopt -o a \\\n  --long all,shell-getopt: -- "$@"'),
]


def test_the_flags_of_each_option_parser(repo):
    flags = [flag for flag, _, _ in FLAGS]
    sources = {path: source + "\n" for _, path, source in FLAGS}
    repo.commit(sources | store(pay="".join(f"Pass `{flag}`.\n\n" for flag in flags)))
    repo.stage(dict.fromkeys(sources, "\n"))
    assert [finding["reference"] for finding in repo.findings("stale-symbol")] == flags


@pytest.mark.parametrize(("flag", "path", "source"), FLAGS)
def test_the_change_that_removes_only_this_flag_is_told(repo, flag, path, source):
    repo.commit({path: source + "\n"} | store(pay=f"Pass `{flag}`.\n"))
    repo.stage({path: "\n"})
    assert "stale-symbol" in repo.run("check", "--staged").out


def test_a_flag_is_found_after_attributes_that_have_no_field(repo):
    source = "#[arg(short)]\n" * 3000 + "}\n#[arg(long)]\ndry_run: bool,\n"
    found = stale(repo, "stale-symbol", "Pass `--dry-run`.", {"a.rs": source}, {"a.rs": "\n"})
    assert found == ["--dry-run"]


def test_a_flag_that_moves_between_option_parsers_lives_on(repo):
    flags = [f"--{flag.lstrip('-')}" for flag, _, _ in FLAGS]
    before = {"old.py": "".join(f'parser.add_argument("{flag}")\n' for flag in flags)}
    after = {path: source + "\n" for _, path, source in FLAGS} | {"old.py": None}
    text = "".join(f"Pass `{flag}`.\n\n" for flag in flags)
    assert stale(repo, "stale-symbol", text, before, after) == []


def test_a_flag_of_one_word_does_not_live_on_in_that_word(repo):
    before = {"a.py": 'p.add_argument("--source")\n', "b.py": '"source"'}
    assert stale(repo, "stale-symbol", "Pass `--source`.", before, {"a.py": "\n"}) == ["--source"]


def test_what_only_looks_like_a_flag_is_left_alone(repo):
    before = {
        "a.rs": '#[arg(short, long_help = "A")]\nshort_only: bool,\n// .long("in-comment")\n',
        "a.go": 'JSONField int `json:"a"`\nSubCommand Sub `cmd:"" help:"A"`\n',
        "a.rb": 'system("git", "--passed-on")\n',
    }
    text = "Pass `--short-only --in-comment --json-field --sub-command --passed-on`."
    assert stale(repo, "stale-symbol", text, before, dict.fromkeys(before, "\n")) == []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.rs", "#[arg(long)]\nforce: bool,\n", "#[arg(short)]\nforce: bool,\n"),
        ("a.go", 'Force bool `help:"A"`\n', 'Insist bool `help:"A"`\n'),
    ],
)
def test_the_change_that_takes_a_flag_from_a_field_is_told(repo, path, before, after):
    repo.commit({path: before} | store(pay="Pass `--force`.\n"))
    repo.stage({path: after})
    assert "stale-symbol" in repo.run("check", "--staged").out


def package(*scripts, name="shop"):
    return json.dumps({"name": name, "scripts": dict.fromkeys(scripts, "true")})


@pytest.mark.parametrize(
    ("command", "path", "before", "after"),
    [
        ("npm run db:seed", "package.json", package("db:seed"), package("seed")),
        ("npm test", "package.json", package("test"), package()),
        ("yarn seed", "package.json", package("seed"), package()),
        ("bun run seed", "package.json", package("seed"), None),
        (
            "pnpm --filter @shop/web lint",
            "web/package.json",
            package("lint", name="@shop/web"),
            package(name="@shop/web"),
        ),
        ("npm run lint -w web", "web/package.json", package("lint"), package()),
        ("make -j4 seed", "Makefile", "seed dump:\n\ttrue\n", ".PHONY: seed\ndump:\n\ttrue\n"),
        ("just seed", "justfile", "@seed count='1':\n  true\n", "seed := 'a'\n"),
        ("mise run db:seed", "mise.toml", '[tasks."db:seed"]\nrun = "a"\n', "[tasks]\n"),
        ("mise s", ".config/mise/config.toml", '[tasks.seed]\nalias = "s"\n', "[tasks.seed]\n"),
        ("mise run db:seed", ".mise/tasks/db/seed.sh", "true\n", None),
        ("task seed", "Taskfile.yml", "tasks:\n  seed: a\n", "vars:\n  seed: a\n"),
        ("task db:seed", "taskfiles/db.yml", "tasks:\n  seed: a\n", "tasks:\n  dump: a\n"),
        ("poe seed", "pyproject.toml", '[tool.poe.tasks]\nseed = "a"\n', "[tool.poe.tasks]\n"),
    ],
)
def test_a_command_goes(repo, command, path, before, after):
    repo.commit(
        {path: before, "api/package.json": package("lint", name="api")}
        | store(pay=f"Run `{command}`.\n")
    )
    repo.stage({path: after})
    assert "stale-command" in repo.run("check", "--staged").out
    repo.commit()
    assert [finding["reference"] for finding in repo.findings("stale-command")] == [command]


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("Always make seed data small.", {}),
        ("Run `make other` and `npm install`.", {}),
        ("We dropped `make seed`.", {}),
        ("Run `make seed`.", {"db.mk": "seed:\n"}),
        ("Run `make seed`.", {"Makefile": "se%:\n"}),
        ("Run `npm run seed`.", {"web/package.json": package("seed")}),
        ("Run `npm run seed`.", {"package.json": '{"scripts": {"seed": "x",}}'}),
    ],
)
def test_commands_left_alone(repo, text, after):
    before = {"Makefile": "seed:\n", "package.json": package("seed", "install")}
    assert (
        stale(repo, "stale-command", text, before, {"Makefile": "\n", "package.json": "{}"} | after)
        == []
    )


@pytest.mark.parametrize(
    "after",
    [
        {
            "mise-tasks/seed": "true\n",
            "Taskfile.yml": "includes:\n  db: ./scripts/database.yml\n",
            "poe_tasks.toml": '[tasks]\nseed = "a"\n',
        },
        {
            "mise.toml": '[task_config]\nincludes = ["tasks.toml"]\n',
            "Taskfile.yml": "tasks:\n  db:*: a\n",
            "pyproject.toml": '[tool.poe]\ninclude = "tasks.toml"\n',
        },
        {
            "mise.toml": "[tasks.seed\n",
            "Taskfile.yml": "tasks: [\n  db:seed: a\n",
            "pyproject.toml": "[tool.poe.tasks]\nseed =\n",
        },
    ],
    ids=["moved", "included or matched", "broken"],
)
def test_a_task_that_may_still_run_is_left_alone(repo, after):
    before = {
        "mise.toml": '[tasks]\nseed = "a"\n',
        "Taskfile.yml": "tasks:\n  db:seed: a\n",
        "pyproject.toml": '[tool.poe.tasks]\nseed = "a"\n',
    }
    text = "Run `mise run seed`, `task db:seed` and `poe seed`."
    assert stale(repo, "stale-command", text, before, dict.fromkeys(before, "\n") | after) == []


def test_archived_notes_may_name_what_is_gone(repo):
    files = {
        "pay/a.py": "def charge_card(): ...\n",
        "web/pay/a.py": "x",
        f"{STORE}/archive/old.md": note("old", "`charge_card` is in `pay/a.py`.\n"),
    }
    stale(repo, "stale-symbol", "Nothing.", files, {"pay/a.py": None})
    assert repo.rules() == {"not-loaded"}
