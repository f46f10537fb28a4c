# The benchmark of many rows: the learners that scale, on all of pendigits and extrasensory.
# boosted-trees needs the extra `benchmarks`, and the deep learners the extra `deep`.
name: benchmark-large
notes:
  - >-
    The baseline, an RBF SVM without a bias on the concatenated views, and all the grids were set
    before any result was seen.
  - >-
    Each of extrasensory's ten people is tested by a model that never saw them. pendigits does not
    say who wrote a digit, so its folds share writers.
  - >-
    All learners are given the same views, made from training rows. A missing value gets its
    column's mean, and a view is standardised and given a total variance of 1.
protocol:
  split: {use: kfold, params: {folds: 5}}
  tune: holdout
  search: {use: random, params: {trials: 4}}
  timeout: 600
  unlabeled: none
  metrics: [accuracy, balanced-accuracy, log-loss, ece]
  conditions:
    - {use: missing-views, sweep: {rate: [0.5]}}
    - {use: noise, sweep: {sigma: [1]}}
datasets:
  - use: extrasensory
    distinct: true
    views: [{use: transform, params: {transformer: sklearn.impute.SimpleImputer}}, scale]
  - {use: pendigits, distinct: true, views: [scale]}
learners:
  - use: svm
    name: svm-no-bias
    params: {kernel: rbf, bias: false}
    grid: {c: [0.03, 0.3, 3, 30]}
  - {use: logistic, grid: {c: [0.003, 0.1, 3, 100]}}
  - use: sklearn
    name: forest
    params: {estimator: sklearn.ensemble.ExtraTreesClassifier, n_estimators: 300}
    grid: {min_samples_leaf: [1, 10]}
  - use: sklearn
    name: boosted-trees
    params: {estimator: lightgbm.LGBMClassifier, n_estimators: 200, max_bin: 63, n_jobs: 1, verbose: -1}
    grid: {num_leaves: [4, 16], colsample_bytree: [0.05, 0.3]}
  - majority
  - {use: late-fusion, grid: {c: [0.1, 10], fusion: [mean, stacking]}}
  - {use: mean-kernel-svm, params: &rbf {kernel: rbf}, grid: {c: [0.03, 0.3, 3, 30]}}
  - {use: amvmed, params: *rbf, grid: {c: [1.1, 1.5, 4, 32]}}
  - {use: kernel-stack, params: {scale: none}}
  - use: mlp
    params: {scale: none, view_dropout: 0.3, epochs: 20}
    grid: {fusion: [intermediate, late], learning_rate: [0.0005, 0.005]}
  - use: tmc
    params: {scale: none, hidden: 128, epochs: 20, annealing: 10}
    grid: {learning_rate: [0.001, 0.003, 0.01]}
compare: {baseline: svm-no-bias}
