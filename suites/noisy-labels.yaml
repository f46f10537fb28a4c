# The benchmark of wrong labels: eight small data sets, with 20% and 40% of the training labels changed.
# The deep learners need the extra `deep`, and tcga-breast the extra `formats`.
name: noisy-labels
notes:
  - >-
    The baseline, an RBF SVM without a bias on the concatenated views, and all the grids were set
    before any test score was seen. They lean toward stronger penalties and lower learning rates
    than those for clean labels. Those of tmc and tmnr were widened once, by validation scores.
  - >-
    Tuning has only the noisy labels to go by. Test rows are scored against their true ones.
  - >-
    The views are scaled as in the benchmark. The trusted classifiers have one hidden layer of 128
    units and 100 epochs.
protocol:
  split: {use: kfold, params: {folds: 5}}
  tune: holdout
  search: {use: random, params: {trials: 8}}
  timeout: 600
  unlabeled: none
  metrics: [accuracy, balanced-accuracy]
datasets:
  - use: 3sources
    distinct: true
    label_noise: &rates [0.2, 0.4]
    views: &sparse
      - use: transform
        params: {transformer: sklearn.feature_extraction.text.TfidfTransformer}
  - {use: bbcsport, distinct: true, label_noise: *rates, views: *sparse}
  - {use: newsgroups, distinct: true, label_noise: *rates, views: *sparse}
  - {use: cub, distinct: true, label_noise: *rates, views: [scale]}
  - {use: mfeat, distinct: true, label_noise: *rates, views: [scale]}
  - {use: msrc, distinct: true, label_noise: *rates, views: [scale]}
  - {use: prokaryotic, distinct: true, label_noise: *rates, views: [{use: scale, params: {scale: views}}]}
  - {use: tcga-breast, distinct: true, label_noise: *rates, views: [scale]}
learners:
  - use: svm
    name: svm-no-bias
    params: {kernel: rbf, bias: false}
    grid: {gamma: [scale, 0.1], c: [0.1, 0.3, 1, 3]}
  - {use: logistic, grid: {c: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]}}
  - use: sklearn
    name: forest
    params: {estimator: sklearn.ensemble.ExtraTreesClassifier, n_estimators: 300}
    grid: {min_samples_leaf: [1, 3, 8]}
  - {use: late-fusion, grid: {c: [0.1, 1, 3, 10], fusion: [mean, stacking]}}
  - {use: mean-kernel-svm, params: &rbf {kernel: rbf}, grid: {gamma: [scale, 0.3], c: [0.3, 1, 3, 10]}}
  - {use: mvmed, params: *rbf, grid: {gamma: [scale, 0.3], c: [1.5, 3, 8, 32]}}
  - {use: kernel-stack, params: {scale: none}}
  - use: mlp
    params: {scale: none, view_dropout: 0.3}
    grid: {learning_rate: [0.0003, 0.001, 0.003]}
  - use: tmc
    params: &network {scale: none, hidden: 128, epochs: 100, batch_size: 200}
    grid: &slow {learning_rate: [0.0003, 0.001, 0.003, 0.01]}
  - {use: tmnr, params: *network, grid: *slow}
  - use: fuml
    params: {<<: *network, scale: standard, layers: 1}  # Unscaled, it can end in one class.
    grid: {learning_rate: [0.0003, 0.002, 0.01]}
compare: {baseline: svm-no-bias}
