format: jb-book
root: book/index
parts:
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
      - file: book/methods
  - caption: Manual
    chapters:
      - file: book/your-data
      - file: book/commands
      - file: book/mapping
      - file: book/columns
      - file: book/privacy
      - file: book/raw-extracts
      - file: book/speed
      - file: book/contributing
