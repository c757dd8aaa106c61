name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions: {}
env:
  UV_VERSION: "0.13.15"
jobs:
  test:
    name: Test
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yml # zizmor: ignore[self-repository] actionlint does not know `$/`

  # The build runs other people's code, so it has no right to publish.
  build:
    name: Check the version and build
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0 # The build records the commit only if a branch has it.
      - name: Check that the commit is on main
        run: |
          if ! git merge-base --is-ancestor HEAD refs/remotes/origin/main; then
            echo "::error::The tagged commit is not on main. Merge it, and tag it there."
            exit 1
          fi
      - name: Check that the tag and the version agree
        run: python3 scripts/check_version.py "$GITHUB_REF_NAME"
      - name: Build the sdist, and from it the wheel
        run: pipx run "uv==$UV_VERSION" build
      - name: Check that the wheel sets a repository up with this commit
        run: |
          python3 -m venv "$RUNNER_TEMP/trial"
          "$RUNNER_TEMP/trial/bin/pip" install --quiet dist/*.whl
          git init --quiet "$RUNNER_TEMP/repository"
          commit=$(git rev-parse HEAD)
          cd "$RUNNER_TEMP/repository"
          "$RUNNER_TEMP/trial/bin/memguard" init
          grep "$GITHUB_REPOSITORY@$commit" .github/workflows/memguard.yml
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: dist/memguard_hooks-*
          if-no-files-found: error

  github:
    name: Publish on GitHub
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write # To create the release.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist
      - name: Create the release
        run: |
          flags=(--repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes)
          if [[ "$GITHUB_REF_NAME" =~ (a|b|rc|dev)[0-9]+$ ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" dist/* "${flags[@]}"
        env:
          GH_TOKEN: ${{ github.token }}

  pypi:
    name: Publish on PyPI
    needs: [test, build]
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write # For trusted publishing.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist
      - name: Upload memguard-hooks
        run: pipx run "uv==$UV_VERSION" publish --trusted-publishing always dist/*
