# Figure 5 of Xing's lecture: letter error on OCR, training on one fold and testing on the other nine.
name: ocr
notes:
  - >-
    "SVM" is the Crammer-Singer multi-class SVM, which sees each letter alone. The polynomial kernels
    are cosine-normalised. Tuning stays inside the training fold, and the tests count each written
    word as one observation.
protocol:
  split: {use: given, params: {train_on: one}}
  metrics: [error]
datasets: [ocr]
learners:
  - {name: SVM, use: multiclass-svm, grid: {c: [0.03, 0.1, 0.3]}}
  - {name: CRF, use: crf}
  - {name: M3N, use: m3n, grid: {c: [0.03, 0.1, 0.3]}}
  - {name: l1-M3N, use: m3n, params: {prior: l1}, grid: {c: [0.3, 0.6, 1]}}
  - {name: Laplace, use: maxendnet, params: {prior: laplace, sparsity: 400}, grid: {c: [5, 10, 20]}}
  - {name: quadratic M3N, use: m3n, params: {kernel: poly, degree: 2, gamma: 1}, grid: {c: [1, 3]}}
  - {name: cubic M3N, use: m3n, params: {kernel: poly, degree: 3, gamma: 1}, grid: {c: [1, 3]}}
compare: {baseline: CRF}
