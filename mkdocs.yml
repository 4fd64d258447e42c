# Zensical reads this. `make docs` first copies the pages to build/pages, laid out as they are here.
site_name: flyleg-envs
docs_dir: build/pages
site_dir: build/site
use_directory_urls: false

theme:
  font: false
  palette:
    primary: brown
    accent: deep orange
  features: [navigation.sections, toc.integrate, content.code.copy]

markdown_extensions:
  - tables
  - pymdownx.escapeall  # the generated tables escape whatever could be read as markup
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 4

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/types]
          options:
            filters: public
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            show_signature_annotations: true
            members_order: source
            merge_init_into_class: true

nav:
  - Home: README.md
  - Tutorials:
      - docs/tutorials/walk.md
      - docs/tutorials/agent.md
      - docs/tutorials/recording.md
      - docs/tutorials/network.md
      - docs/tutorials/task.md
  - The model:
      - docs/fly.md
      - docs/foreleg.md
      - docs/neurons.md
      - docs/trust.md
  - Learning:
      - docs/environments.md
      - docs/benchmark.md
      - docs/training.md
      - docs/scoring.md
      - Leaderboard: leaderboard/README.md
      - docs/leaderboard.md
      - docs/gradients.md
      - docs/jax.md
      - docs/tasks.md
  - Neuroscience:
      - docs/recordings.md
      - docs/library.md
      - docs/activity.md
      - docs/methods.md
      - docs/control.md
  - The paper:
      - docs/paper.md
      - docs/ablation.md
      - docs/calibration.md
      - docs/opensim.md
  - Reference:
      - docs/model.md
      - docs/checks.md
      - docs/legs.md
      - docs/engines.md
      - docs/performance.md
      - docs/api.md
      - docs/architecture.md
      - docs/glossary.md
      - CHANGELOG.md
  - Generated reports:
      - The paper's claims: docs/paper/claims.md
      - Ablation on Walk and Groom: docs/ablation/table.md
      - Ablation on Follow: docs/ablation/follow/table.md
      - The calibrated leg: docs/calibration/report.md
