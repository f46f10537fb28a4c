site_name: mvbench
docs_dir: docs/site
hooks: [docs/site_hooks.py]
use_directory_urls: false  # So that the site also opens from a folder.
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
extra_css: [site.css]
extra_javascript: [mvbench/report/formats/templates/sort.js]
markdown_extensions: [md_in_html, pymdownx.escapeall, pymdownx.superfences]
validation:
  anchors: warn
  unrecognized_links: warn
not_in_nav: |
  /reports/published/
  /plugins/
nav:
  - mvbench: README.md
  - Leaderboards:
      - Classification: reports/published/leaderboard/README.md
      - Regression: reports/published/leaderboard-regression/README.md
      - Clustering: reports/published/leaderboard-clustering/README.md
      - Many rows: reports/published/leaderboard-large/README.md
      - Wrong labels: reports/published/leaderboard-noisy-labels/README.md
      - docs/findings.md
  - Tutorials:
      - Rank a new method: docs/new-method.md
      - Your own data: docs/tutorial.md
  - How-to:
      - Compare with stored results: docs/benchmark.md
      - Read your files: docs/your-data.md
      - Read files of arrays: docs/mat-and-npz.md
      - docs/kinds-of-data.md
      - docs/experiments.md
      - docs/regression.md
      - docs/clustering.md
      - docs/deep.md
      - docs/models.md
      - docs/plugins.md
      - docs/long-runs.md
      - docs/clusters.md
      - docs/performance.md
  - Reference:
      - docs/suites.md
      - docs/reports.md
      - docs/datasets.md
      - docs/views.md
      - docs/learners.md
      - docs/clusterers.md
      - docs/structured.md
      - docs/api.md
      - CHANGELOG.md
  - Background:
      - docs/statistics.md
      - kernel-stack: docs/kernel-stack.md
      - Margin learners: docs/solvers.md
      - docs/papers.md
      - reports/published/README.md
      - benchmarks/README.md
      - benchmarks/false-alarms.md
      - docs/architecture.md
      - CONTRIBUTING.md
