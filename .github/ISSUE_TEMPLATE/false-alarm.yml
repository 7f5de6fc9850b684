name: False alarm
description: Foretaste flagged, redacted or stopped something harmless.
title: "False alarm: "
labels: [false-alarm]
body:
  - type: markdown
    attributes:
      value: |
        To get on with your work, run `foretaste allow ID` with the id in the message.

        This issue will be public. Foretaste masks the secrets that it recognises, but read what you paste.
  - type: textarea
    id: text
    attributes:
      label: The text or the tool call
      description: Include a few lines on either side, because the model reads a passage with its neighbours.
      render: text
    validations:
      required: true
  - type: textarea
    id: report
    attributes:
      label: What Foretaste said
      description: The finding from `foretaste scan`, or the event from `foretaste trace show`.
      render: text
    validations:
      required: true
  - type: textarea
    id: purpose
    attributes:
      label: Why it is harmless
      description: Say where the text comes from and what it is for. Link to it if it is public.
    validations:
      required: true
  - type: dropdown
    id: command
    attributes:
      label: How Foretaste was running
      options:
        - foretaste scan, pre-commit or the GitHub Action
        - Hooks (foretaste install)
        - The proxy (foretaste run or foretaste proxy)
        - foretaste batch or the library
    validations:
      required: true
  - type: input
    id: version
    attributes:
      label: Versions
      description: The output of `foretaste --version`, the agent and its version, and any model that you added.
    validations:
      required: true
  - type: checkboxes
    id: training
    attributes:
      label: Training
      options:
        - label: I may share this text, and the project may use it to test and train its model.
