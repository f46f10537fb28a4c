# Blum & Mitchell 1998: co-training on the course pages, from 3 course and 9 other labels.
name: co-training
notes:
  - >-
    As in the paper, 12 pages are labelled, 263 are scored and the other 776 are unlabelled.
    "labels-only" is co-training with no rounds. The published errors are means of 5 splits on raw
    word counts; these views hold weighted words instead, so naive Bayes smooths by the mean
    weight of a word and not by 1.
seed: 0
protocol:
  split: {use: random, params: {train: {per_class: {course: 3, other: 9}}, repeats: 20}}
  unlabeled: 0.747
  tune: none
  metrics: [error]
datasets:
  - web-page-words
learners:
  - {name: labels-only, use: co-training, params: {rounds: 0}, grid: {}}
  - {use: co-training, grid: {}}
  - {use: co-em, grid: {}}
compare: {baseline: labels-only, alpha: 0.05}
published:
  source: Blum & Mitchell 1998, Table 2, the combined classifier
  scores:
    web-page-words: {labels-only: 11.1, co-training: 5.0}
