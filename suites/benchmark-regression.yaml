# The benchmark of regression: every regressor on 11 real data sets, under one budget.
# boosted-trees needs the extra `benchmarks`, and mlp the extra `deep`.
name: benchmark-regression
task: regression
notes:
  - >-
    The baseline, ridge regression on the concatenated views, and all the grids were set before
    any test score was seen. Those of svm, mean-kernel-ridge and corls were widened once, by
    validation scores. The forest's may be too narrow: most folds take the most features on offer.
  - >-
    All learners are given the same views, made from training rows. A missing value gets its
    column's mean, text gets tf-idf weights, and a dense view is standardised and given a total
    variance of 1. Groups are kept whole.
  - >-
    Beside the data sets that kernel-stack was designed on, an early form of it was tried once on
    most of the others.
protocol:
  split: {use: kfold, params: {folds: 5}}
  tune: holdout
  search: {use: random, params: {trials: 8}}
  timeout: 600
  unlabeled: none
  metrics: [r2, rmse]
  conditions:
    - {use: missing-views, sweep: {rate: [0.25, 0.5]}}
    - {use: noise, sweep: {sigma: [0.5, 1]}}
datasets:
  - use: beijing-air
    sample: 4000
    views: &imputed
      - &impute {use: transform, params: {transformer: sklearn.impute.SimpleImputer, views: dense}}
      - scale
  - {use: brain-age, views: [scale]}
  - {use: corn, views: [scale]}
  - {use: gdsc, views: [scale]}
  - {use: infant-age, views: [scale]}
  - {use: labor, views: *imputed}
  - {use: mice, views: *imputed}
  - use: readability
    views:
      - {use: tfidf, params: {min_df: 20, sublinear_tf: true}}
      - *impute
      - {use: transform, params: {transformer: sklearn.preprocessing.StandardScaler, views: dense}}
      - {use: scale, params: {scale: views}}
  - {use: soil-carbon, views: [scale]}
  - {use: soil-ph, views: [scale]}
  - {use: tablets, views: [scale]}
learners:
  # The views concatenated, or ignored.
  - {use: ridge, params: &given {scale: none}, grid: {}}  # It chooses its own penalty.
  - {use: svm, params: *given, grid: {gamma: [scale, 0.03, 0.003], c: [1, 10, 300]}}
  - {use: multiblock-pls, params: *given, grid: {components: [1, 2, 3, 5, 8, 12, 18, 30]}}
  - use: sklearn
    name: forest
    params: {n_estimators: 200, min_samples_leaf: 3}
    grid:
      estimator: [sklearn.ensemble.ExtraTreesRegressor, sklearn.ensemble.RandomForestRegressor]
      max_features: [sqrt, 0.1]
  - use: sklearn
    name: boosted-trees
    params:
      {estimator: lightgbm.LGBMRegressor, n_estimators: 300, learning_rate: 0.05, max_bin: 63, n_jobs: 1, verbose: -1}
    grid: {num_leaves: [4, 16], colsample_bytree: [0.1, 0.5], min_child_samples: [3, 15]}
  - mean
  # One view, or a fusion of views.
  - {use: best-view, params: *given}
  - {use: late-fusion, params: *given, grid: {fusion: [mean, stacking]}}
  - {use: cooperative, params: *given, grid: {agreement: [0, 0.25], lasso: [0.1, 0.03, 0.01, 0.001]}}
  # A kernel for each view.
  - use: mean-kernel-ridge
    params: *given
    grid: &kernel {gamma: [scale, 0.07, 0.005], ridge: [0.1, 0.003, 0.00003]}
  - {use: corls, params: *given, grid: *kernel}
  - {use: kernel-stack, params: *given}
  # Deep.
  - use: mlp
    params: *given
    grid: {fusion: [intermediate, late], view_dropout: [0, 0.3], learning_rate: [0.001, 0.006]}
compare: {baseline: ridge}
