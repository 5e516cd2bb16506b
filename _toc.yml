format: jb-book
root: book/index
parts:
  - caption: Your own patients
    chapters:
      - file: book/your-data
        title: Walk-through
      - file: notebooks/question
  - caption: The studies
    chapters:
      - file: notebooks/arthroplasty
        title: Arthroplasty
      - file: notebooks/lumbar
        title: Lumbar fusion
      - file: notebooks/nicu
        title: NICU
      - file: notebooks/craniotomy
        title: Craniotomy
      - file: notebooks/tripod
        title: TRIPOD protocol
  - caption: The evidence
    chapters:
      - file: book/open-data
      - file: book/cohorts
      - file: book/plan
      - file: notebooks/panel
      - file: notebooks/when-it-holds
      - file: book/ledger
      - file: book/methods
  - caption: Lessons
    chapters:
      - file: notebooks/lessons/oversampling
      - file: notebooks/lessons/accuracy
      - file: notebooks/lessons/hindsight
      - file: notebooks/lessons/new-hospital
      - file: notebooks/lessons/open-stays
      - file: notebooks/lessons/reviewing
  - caption: The library
    chapters:
      - file: notebooks/tour
      - file: notebooks/validate
        title: An example validation
      - file: book/reference
      - file: book/reference-models
      - file: book/reference-plots
  - caption: Manual
    chapters:
      - file: book/validating
      - file: book/audit
      - file: book/commands
      - file: book/days-left
      - file: book/mapping
      - file: book/columns
      - file: book/privacy
      - file: book/journal
      - file: book/raw-extracts
      - file: book/teaching
      - file: book/speed
      - file: book/contributing
      - file: book/adding-a-study
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/exhibits
      - file: book/bibliography
