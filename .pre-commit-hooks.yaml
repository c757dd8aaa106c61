# Each hook asks git what changed: pre-commit passes no deleted file, and a deletion is what makes a note stale.
- id: memguard
  name: memguard
  description: Format the agent's memory, update its index, and report what this commit does to it.
  entry: memguard pre-commit
  language: python
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true # pre-commit hides the warnings of a hook that passes
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
# The three steps of `memguard`, each as a hook of its own.
- id: memguard-format
  name: memguard format
  description: Repair the front matter of memory notes, and tidy notes and index.
  entry: memguard format --auto
  language: python
  always_run: true
  pass_filenames: false
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: memguard-index
  name: memguard index
  description: Bring MEMORY.md in line with the notes, keeping what people wrote in it.
  entry: memguard index --auto
  language: python
  always_run: true
  pass_filenames: false
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: memguard-validate
  name: memguard validate
  description: Report what this commit does to the agent's memory.
  entry: memguard check --auto
  language: python
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true # pre-commit hides the warnings of a hook that passes
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: memguard-fix
  name: memguard fix
  description: Fix everything that can be fixed safely.
  entry: memguard fix --auto
  language: python
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  stages: [manual]
  minimum_pre_commit_version: "3.2.0"
