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
      - docs/tutorials/agent.md
      - docs/tutorials/recording.md
      - docs/tutorials/network.md
      - docs/tutorials/task.md
  - Start:
      - docs/fly.md
      - docs/legs.md
      - docs/paper.md
      - docs/glossary.md
  - Agents:
      - docs/environments.md
      - docs/benchmark.md
      - docs/scoring.md
      - Leaderboard: leaderboard/README.md
      - docs/leaderboard.md
      - docs/training.md
      - docs/gradients.md
      - docs/jax.md
      - docs/ablation.md
      - docs/tasks.md
      - docs/library.md
  - Muscles:
      - docs/recordings.md
      - docs/activity.md
      - docs/methods.md
      - docs/synergies.md
      - docs/control.md
      - docs/neurons.md
  - Models:
      - docs/foreleg.md
      - docs/physiological.md
      - docs/checks.md
      - docs/model.md
      - docs/opensim.md
      - docs/calibration.md
  - Reference:
      - docs/api.md
      - docs/engines.md
      - docs/performance.md
      - docs/architecture.md
      - CHANGELOG.md
  - Generated reports:
      - The paper's claims: docs/paper/claims.md
      - Ablation on Walk and Groom: docs/ablation/table.md
      - Ablation on Follow: docs/ablation/follow/table.md
      - The calibrated leg: docs/calibration/report.md
