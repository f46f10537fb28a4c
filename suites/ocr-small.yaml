# Figure 8 of Xing's lecture: priors for CRF and M3N on OCR, with 100 to 250 training words.
name: ocr-small
notes:
  - Whole words are sampled, about 1,300 of them, so that each split is scored on over 1,000.
protocol:
  split:
    use: random
    params: {train: [{groups: 100}, {groups: 150}, {groups: 200}, {groups: 250}], repeats: 5}
  metrics: [error]
datasets: [{use: ocr, sample: 10000}]
learners:
  - {name: CRF, use: crf}
  - {name: l1-CRF, use: crf, params: {prior: l1}, grid: {c: [1, 3, 10]}}
  - {name: M3N, use: m3n, grid: {c: [0.03, 0.1, 0.3]}}
  - {name: l1-M3N, use: m3n, params: {prior: l1}, grid: {c: [0.5, 1, 2]}}
  - {name: Laplace, use: maxendnet, params: {prior: laplace, sparsity: 400}, grid: {c: [5, 10, 20]}}
compare: {baseline: Laplace}
