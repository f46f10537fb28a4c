# What happens when views go missing or noisy, which views matter, and are probabilities sound?
name: robustness
protocol:
  split: {use: random, params: {train: 0.3, repeats: 5}}
  metrics: [accuracy, log-loss, brier, ece]
  conditions:
    - {use: missing-views, sweep: {rate: [0.1, 0.3, 0.5, 0.7]}}
    - {use: noise, sweep: {sigma: [0.5, 1, 2, 4]}}
datasets:
  - use: mfeat
    distinct: true
    sample: 600
    views: &scaled {use: transform, params: {transformer: sklearn.preprocessing.StandardScaler}}
  - {use: msrc, distinct: true, views: *scaled}
learners:
  - {use: svm, calibrate: sigmoid, sweep: {views: each}}
  - late-fusion
  - {use: mvmed, calibrate: sigmoid, sweep: {c: [2, 8, 32]}}
