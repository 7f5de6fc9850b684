name: Foretaste
description: Annotates pull requests that would turn a coding agent against its user
branding:
  icon: shield
  color: orange

inputs:
  path:
    description: The folder to scan, inside the checkout
    default: .
  allow-file:
    description: The allow list, from the top of the repository. It is read from a pull request's base, or else from the workflow's own commit.
    default: .github/foretaste-allow.toml
  changed-only:
    description: For a pull request, scan only what it changes
    default: "true"
  all:
    description: Also scan every other text file, as data that an agent may read
    default: "false"
  fail-on:
    description: The lowest severity that fails the job (low, medium or high). Milder findings are warnings.
    default: low
  exclude:
    description: Paths to leave out of the search, one pattern a line, written as in .gitignore
    default: ""
  binary:
    description: A foretaste that is already installed, by its name or absolute path. By default it is the release's, or else built with cargo.
    default: ""

runs:
  using: composite
  steps:
    - name: Scan
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/integrations/action.sh"
      env:
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        ACTION_REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_ALLOW_FILE: ${{ inputs.allow-file }}
        INPUT_CHANGED_ONLY: ${{ inputs.changed-only }}
        INPUT_ALL: ${{ inputs.all }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_BINARY: ${{ inputs.binary }}
