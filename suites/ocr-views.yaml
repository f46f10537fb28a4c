# Multi-view MaxEnDNet against the same model on the concatenated views: the two halves of each letter.
name: ocr-views
protocol:
  split: {use: random, params: {train: {groups: 250}, repeats: 10}}
  metrics: [error]
datasets:
  - use: ocr
    sample: 10000
    views: [{use: columns, params: {views: {top: 0-63, bottom: 64-127}}}]
learners:
  - {name: concatenated, use: maxendnet, grid: {c: [0.03, 0.1, 0.3]}}
  - {name: multi-view, use: mv-maxendnet, grid: {c: [0.3, 1, 3]}}
compare: {baseline: concatenated}
