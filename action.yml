name: memguard
description: Tells what a pull request does to the memory that coding agents keep in the repository.
branding:
  icon: book-open
  color: purple

inputs:
  token:
    description: Posts the comment, fetches the history that the checkout lacks, and pushes fixes.
    default: ${{ github.token }}
  path:
    description: The folder of the checkout, as actions/checkout got it. By default, it is looked for.
    default: ""
  stores:
    description: Memory directories, one on each line. By default, all that are found.
    default: ""
  fail-on:
    description: The mildest new finding that fails the step. One of error, warning, never.
    default: error
  comment:
    description: When to comment on a pull request. One of auto, always, never.
    default: auto
  comment-id:
    description: Tells the comments of several jobs apart.
    default: ""
  command:
    description: >-
      What starts memguard in the comment's next step, such as uv run memguard. By default, pipx
      runs the Action's own version.
    default: ""
  fix:
    description: >-
      With true, commits the sure fixes to the pull request's branch or, on schedule and
      workflow_dispatch, keeps one pull request of fixes up to date. Needs write access to contents.
    default: "false"
  sarif-file:
    description: Where to write a SARIF report.
    default: ""
  python:
    description: A Python 3.11 or newer. By default, one from PATH or the runner's tool cache.
    default: ""

outputs:
  errors:
    description: The number of new errors.
    value: ${{ steps.memguard.outputs.errors }}
  warnings:
    description: The number of new warnings.
    value: ${{ steps.memguard.outputs.warnings }}
  stale:
    description: The number of new stale references.
    value: ${{ steps.memguard.outputs.stale }}
  budget-percent:
    description: How full the fullest index is.
    value: ${{ steps.memguard.outputs.budget-percent }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.memguard.outputs.report }}
  commit:
    description: The commit of fixes that this run pushed, if it pushed one.
    value: ${{ steps.memguard.outputs.commit }}
  pull-request:
    description: >-
      On schedule and workflow_dispatch, the number of the open pull request of fixes. On
      workflow_run, that of the pull request that was checked.
    value: ${{ steps.memguard.outputs.pull-request }}

runs:
  using: composite
  steps:
    - id: memguard
      name: memguard
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/start.sh"
      env:
        MEMGUARD_TOKEN: ${{ inputs.token }}
        MEMGUARD_PATH: ${{ inputs.path }}
        MEMGUARD_STORES: ${{ inputs.stores }}
        MEMGUARD_FAIL_ON: ${{ inputs.fail-on }}
        MEMGUARD_COMMENT: ${{ inputs.comment }}
        MEMGUARD_COMMENT_ID: ${{ inputs.comment-id }}
        MEMGUARD_COMMAND: ${{ inputs.command }}
        MEMGUARD_FIX: ${{ inputs.fix }}
        MEMGUARD_SARIF_FILE: ${{ inputs.sarif-file }}
        MEMGUARD_PYTHON: ${{ inputs.python }}
        MEMGUARD_ACTION_REPOSITORY: ${{ github.action_repository }}
        MEMGUARD_ACTION_REF: ${{ github.action_ref }}
