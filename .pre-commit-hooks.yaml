- id: foretaste
  name: foretaste
  description: Finds rogue rules, hidden text and hostile settings in the files that coding agents load. On first use it fetches the release's binary, or builds one with cargo.
  entry: integrations/pre-commit.sh
  language: script
  pass_filenames: false
  always_run: true

- id: foretaste-system
  name: foretaste
  description: The same check, with the foretaste that is on your PATH.
  entry: foretaste scan
  language: system
  pass_filenames: false
  always_run: true
