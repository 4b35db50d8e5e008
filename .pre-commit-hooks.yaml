- id: derive-check
  name: derive check
  description: Check the derivations in notes, step by step.
  entry: derive check
  language: python
  files: '(?i)\.(md|markdown|qmd|rmd|tex|ipynb)$'
  require_serial: true
- id: derive-regen
  name: derive regen
  description: Refill the marked regions of notes.
  entry: derive regen
  language: python
  files: '(?i)\.(md|markdown|qmd|rmd|tex)$'
  require_serial: true
