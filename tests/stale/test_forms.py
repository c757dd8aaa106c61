"""The further ways to name code: calls, modules, headings, tasks and package managers."""

import pytest

from tests.support import store

CODE = "".join(f"line_{number} = {number}\n" for number in range(20))
OVEN = {"oven.py": "def warm_up(): ...\n"}
FILTERS = {"src/shop/__init__.py": "", "src/shop/web/filters.py": CODE}
SHOP = {"shop/a.py": "", "shop/b.py": CODE}
GO = {"go.mod": "module github.com/acme/shop\n", "internal/pay/pay.go": CODE}
RUST = {"core/Cargo.toml": '[package]\nname = "shop-core"\n', "core/src/pay/retry.rs": CODE}
JAVA = {"app/src/main/java/com/shop/pay/Till.java": CODE}
TASK = {"app.py": '@task(name="shop.web.filters.a")\n'}
APP_ID = {"build.gradle": 'applicationId "com.shop.pay"\n'}
GUIDE = {"docs/guide.md": "# Guide\n\n## 2. Slow ovens\n\nUse the probe.\n"}
NO_SECTION = {"docs/guide.md": "# Guide\n"}
NOX = "@nox.session(python=['3.12'])\ndef lint(session): ...\n"
SCRIPTS = '[project]\nname = "shop"\n[project.scripts]\nshop-admin = "shop:main"\n'
TO_PNPM = {"package-lock.json": None, "pnpm-lock.yaml": "a: 1\n"}
NPM = {"package-lock.json": "{}"}


def without(files):
    return {list(files)[-1]: None}


def stage(repo, text, before, after):
    repo.commit(before | {"AGENTS.md": f"{text}\n"})
    repo.stage(after)


def stale(repo, *scope):
    return [one for one in repo.report(*scope)["findings"] if one["rule"].startswith("stale-")]


def row(form, text, reference, before, after=None):
    return pytest.param(form, text, reference, before, after or without(before), id=text)


@pytest.mark.parametrize(
    ("form", "text", "reference", "before", "after"),
    [
        row("call-in-prose", "Call oven.warm_up(3) first.", "warm_up", OVEN),
        row("call-in-code-block", "```python\nwarm_up()\n```", "warm_up", OVEN),
        row("left-in-comment", "Use `warm_up`.", "warm_up", OVEN, {"oven.py": "a()  # warm_up\n"}),
        row(
            "left-in-comment",
            "Mind `warm_up`.",
            "warm_up",
            OVEN,
            {"oven.py": 'def heat():\r\n    """Unlike\r\n    warm_up."""\r\n'},
        ),
        row(
            "left-in-comment",
            "Use `warmUp`.",
            "warmUp",
            {"a.ts": "function warmUp() {}\n"},
            {"a.ts": "/*\nfunction warmUp() {}\n*/\n"},
        ),
        row("module", "Use `shop.web.filters.clean`.", "shop.web.filters", FILTERS),
        row("module", "Use `from shop.web import filters`.", "shop.web import filters", FILTERS),
        row("module", "Use `from shop import a, b`.", "shop import a, b", SHOP),
        row("module", "```\nfrom shop import b, a\n```", "shop import b", SHOP),
        row("module", "Use `from tidy import up`.", "tidy", {"tidy.py": CODE}),
        row("module", "Run `python -m tidy`.", "tidy", {"tidy.py": CODE}),
        row("module", "Use com.shop.pay.Till.", "com.shop.pay.Till", JAVA),
        row("module", "Use `crate::pay::retry::again`.", "crate::pay::retry", RUST),
        row("module", "Use `shell_exec::Cmd`.", "shell_exec", {"src/shell_exec.rs": CODE}),
        row("module", "Use `shop_core::pay`.", "shop_core::pay", RUST),
        row(
            "module",
            "Use `github.com/acme/shop/internal/pay.Charge`.",
            "github.com/acme/shop/internal/pay",
            GO,
        ),
        row("heading", "See [it](docs/guide.md#2-slow-ovens).", "2-slow-ovens", GUIDE, NO_SECTION),
        row("heading", "See “Slow ovens” in `guide.md`.", "Slow ovens", GUIDE, NO_SECTION),
        row("heading", "See `guide.md` → **Slow ovens**.", "Slow ovens", GUIDE, NO_SECTION),
        row("heading", "See guide.md § Slow ovens for more.", "Slow ovens", GUIDE, NO_SECTION),
        row("heading", "See the Slow ovens section of guide.md.", "Slow ovens", GUIDE, NO_SECTION),
        row("heading", "See `guide.md` (Slow ovens section).", "Slow ovens", GUIDE, NO_SECTION),
        row("heading", "See [[guide#Slow ovens]].", "Slow ovens", GUIDE, NO_SECTION),
        row("nox", "Run `nox -R -s a lint-3.12`.", "lint-3.12", {"noxfile.py": NOX}),
        row("tox", "Run `tox run -e a,lint`.", "lint", {"tox.ini": "[testenv:lint]"}),
        row("tox", "Run `tox -e doc`.", "tox -e doc", {"pyproject.toml": "[tool.tox.env.doc]"}),
        row(
            "gradle",
            "Run `./gradlew clean :app:seed`.",
            ":app:seed",
            {"app/build.gradle.kts": 'tasks.register<Exec>("seed") {}'},
        ),
        row("project-script", "Use `shop-admin seed`.", "shop-admin", {"pyproject.toml": SCRIPTS}),
        row(
            "project-script",
            "`uv run shop-admin`",
            "uv run shop-admin",
            {"pyproject.toml": SCRIPTS},
        ),
        row(
            "project-script", "```sh\ntill\n```", "till", {"package.json": '{"bin": {"till": ""}}'}
        ),
        row(
            "project-script", "Run `till`.", "till", {"setup.py": 'console_scripts=["till = a:b"]'}
        ),
        row("package-manager", "Run `npm install`.", "npm install", NPM, TO_PNPM),
        row(
            "package-manager",
            "Run `poetry run pytest`.",
            "poetry run",
            {"api/poetry.lock": "a"},
            {"api/poetry.lock": None, "uv.lock": "b"},
        ),
        row(
            None,
            "Run `make -C .docker up`.",
            "make -C .docker up",
            {".docker/Makefile": "up:\n"},
            {".docker/Makefile": ""},
        ),
    ],
)
def test_the_commit_that_breaks_a_mention_is_told(repo, form, text, reference, before, after):
    stage(repo, text, before, after)
    assert "stale-" in repo.run("check", "--staged", "--verbose").out
    found = [(one["form"], one["reference"], one["new"]) for one in stale(repo, "--staged")]
    assert found == [(form, reference, True)]


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("```python\ndef warm_up(): ...\nwarm_up()\n```", OVEN, without(OVEN)),
        ("Name the file(s).", {"a.py": "def file(): ...\n"}, {"a.py": None}),
        ("Use `warm_up`.", OVEN, {"oven.py": 'run("a # warm_up")\n'}),
        ("Use `warm_up`.", OVEN, {"oven.py": 'run(\n    """\n    warm_up\n    """\n)\n'}),
        ("Use `warm_up`.", OVEN, {"oven.py": None, "a.js": "get(`\n // ${warm_up}`)\n"}),
        ("Use `web.filters`.", FILTERS, without(FILTERS)),
        ("Use `shop.web.filters`.", FILTERS, without(FILTERS) | {"lib/shop/web/filters/a.py": ""}),
        ("Use `crate::pay::retry`.", RUST, without(RUST) | {"core/src/pay.rs": "mod retry {}"}),
        ("Use `std::process::Command`.", {"src/process.rs": CODE}, {"src/process.rs": None}),
        ("Use `github.com/other/shop/internal/pay`.", GO, without(GO)),
        ('See "Slow ovens" in `guide.md`.', GUIDE, {"docs/guide.md": "# Slow ovens, again\n"}),
        ('See "Use the probe" in `guide.md`.', GUIDE, NO_SECTION),
        ("[a](docs/guide.md#2-slow-ovens)", GUIDE, {"docs/guide.md": '<a id="2-slow-ovens"></a>'}),
        ("```\n[a](docs/guide.md#2-slow-ovens)\n```", GUIDE, NO_SECTION),
        ("```markdown\n- [docs/guide.md](docs/guide.md)\n```", GUIDE, without(GUIDE)),
        ("`nox -s lint`", {"noxfile.py": NOX}, {"noxfile.py": '@session(name="lint")\ndef a(): 1'}),
        ("`nox -s a -- lint`", {"noxfile.py": NOX}, {"noxfile.py": ""}),
        ("Ask `@`shop-admin for it.", {"pyproject.toml": SCRIPTS}, {"pyproject.toml": ""}),
        ("`tox -e py311`", {"tox.ini": "envlist = py311"}, {"tox.ini": "envlist = py312"}),
        ("`tox -e a-x`", {"tox.ini": "[testenv:a-x]"}, {"tox.ini": "[testenv:a-{x,y}]"}),
        (
            "`./gradlew seed`",
            {"build.gradle": "task seed {}"},
            {"build.gradle": "", "buildSrc/A.kt": 'project.tasks.register("seed")'},
        ),
        ("The package is `shop-admin`.", {"pyproject.toml": SCRIPTS}, {"pyproject.toml": ""}),
        ("`npm install -g a`, `npm install shop` or `npm run a`", NPM, TO_PNPM),
        ("Use pnpm where others use `npm ci`.", NPM, TO_PNPM),
        ("Never run `npm install`.", NPM, TO_PNPM),
        ("Run `npm ci`.", NPM, without(NPM)),
        ("Run `npm ci`.", NPM | {"web/package-lock.json": "{}"}, TO_PNPM),
        ("`cd ../api && make up`", {"api/Makefile": "up:\n"}, {"api/Makefile": ""}),
        ("`git rebase origin/main`", {"a/origin/main": "a"}, {"a/origin/main": None}),
        ("`git checkout -b fix/login`", {"a/fix/login.py": "a"}, {"a/fix/login.py": None}),
    ],
)
def test_left_alone(repo, text, before, after):
    stage(repo, text, before, after)
    assert stale(repo, "--staged") == []


@pytest.mark.parametrize(
    ("before", "new_path", "name", "confidence"),
    [
        (FILTERS, "src/shop/web/steps.py", "shop.web.filters.a", "sure"),
        (JAVA, "app/src/main/java/com/shop/Till.java", "com.shop.pay.Till", "sure"),
        (RUST, "core/src/net/retry.rs", "crate::pay::retry", "sure"),
        (GO, "pkg/pay/pay.go", "github.com/acme/shop/internal/pay", "sure"),
        ({"app/config.py": CODE}, "app/settings.py", "app.config", "likely"),
        (TASK | FILTERS, "src/shop/steps.py", "shop.web.filters.a", "likely"),
        (TASK | FILTERS, "src/shop/steps.py", "from shop.web.filters import a", "sure"),
        (APP_ID | JAVA, "app/src/main/java/com/shop/bill/Till.java", "com.shop.pay", "likely"),
    ],
)
def test_a_moved_module_is_shown_and_never_rewritten(repo, before, new_path, name, confidence):
    stage(repo, f"Use `{name}` daily.", before, without(before) | {new_path: CODE})
    [found] = stale(repo, "--staged")
    assert (new_path.startswith(found["successor"]), found["confidence"]) == (True, confidence)
    repo.run("fix", "--suggested")
    assert repo.read("AGENTS.md") == f"Use `{name}` daily.\n"


def test_a_long_line_of_fragments_is_read(repo):
    stage(repo, "a.md#a " * 30_000 + "docs/guide.md#2-slow-ovens", GUIDE, NO_SECTION)
    assert [one["reference"] for one in stale(repo)] == ["2-slow-ovens"]


def test_a_folder_above_is_seen_from_the_documents_package(repo):
    repo.commit({"web/AGENTS.md": "Run `cd ../api && make up`.\n", "api/Makefile": "up:\n"})
    repo.stage({"api/Makefile": ""})
    assert [one["reference"] for one in stale(repo)] == ["make up"]


def test_a_name_left_in_a_comment_is_told_only_to_the_change_that_causes_it(repo):
    stage(repo, "Call warm_up() first.", OVEN, {"oven.py": "# warm_up\n"})
    assert len(stale(repo, "--staged")) == 1
    repo.commit()
    assert (len(stale(repo, "--since", "HEAD^")), stale(repo)) == (1, [])


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_document_that_moves_keeps_the_dates_of_its_lines(repo, is_committed):
    text = "Run `python apps/till/draft.py` first.\n"
    repo.commit({"apps/till/draft.py": CODE, "apps/till/AGENTS.md": text})
    repo.git("mv", "apps", "services")
    if is_committed:
        repo.commit()
    repo.run("fix")
    assert repo.read("services/till/AGENTS.md") == text.replace("apps", "services")


def test_a_tools_settings_at_the_root_with_another_extension(repo):
    files = dict.fromkeys([".linter.yaml", "next.mjs", "web/app.yaml"], "a")
    repo.commit(files | store(tools="See `.linter.yml`, `next.js` and `app.yml`.\n"))
    assert [one["reference"] for one in stale(repo)] == [".linter.yml"]
