# The benchmark: the field's supervised learners on 29 real data sets, under one budget.
# boosted-trees needs the extra `benchmarks`, the deep learners `deep`, and the R files `formats`.
name: benchmark
notes:
  - >-
    The baseline, an RBF SVM without a bias on the concatenated views, was named before any result
    was seen.
  - >-
    All learners are given the same scaled views, fitted on training rows. Sparse views get tf-idf
    weights and rows of length 1. Dense views are standardised and given a total variance of 1, so
    that each counts equally in a concatenation. Those of prokaryotic are principal components, and
    keep their columns' proportions. A missing value gets its column's mean. A learner may rescale
    the views further, by its own 'scale'.
  - >-
    Groups are kept whole: the mice of patch-seq, and the ten people of extrasensory, of each of
    whom 400 evenly spaced minutes are used.
  - >-
    The grids of the benchmark's own learners, and the scaling, were chosen from wider ones in a
    pilot, on samples of at most 900 rows of 6 to 11 of the data sets. Grids whose choices piled up
    at an edge were then widened once. Both steps went by validation scores alone.
  - >-
    After the audit, duplicate rows are dropped (41% of ads), as are cora's two identical views of
    directed citations.
protocol:
  split: {use: kfold, params: {folds: 5}}
  tune: holdout
  search: {use: random, params: {trials: 8}}
  timeout: 600
  unlabeled: none
  metrics: [accuracy, balanced-accuracy, log-loss, ece]
  conditions:
    - {use: missing-views, sweep: {rate: [0.25, 0.5]}}
    - {use: noise, sweep: {sigma: [0.5, 1]}}
    - {use: conflict, params: {noisy: 0.1}, sweep: {share: [0.4]}}
datasets:
  - use: 3sources
    distinct: true
    views: &sparse
      - use: transform
        params: {transformer: sklearn.feature_extraction.text.TfidfTransformer}
  - {use: acm, distinct: true, views: *sparse}
  - {use: ads, distinct: true, views: *sparse}
  - {use: bbc, distinct: true, views: *sparse}
  - {use: bbcsport, distinct: true, views: *sparse}
  - {use: citeseer, distinct: true, views: *sparse}
  - {use: cora, params: {views: [citations, words]}, distinct: true, views: *sparse}
  - {use: movies, distinct: true, views: *sparse}
  - {use: newsgroups, distinct: true, views: *sparse}
  - {use: reuters, distinct: true, views: *sparse}
  - {use: web-page-words, distinct: true, views: *sparse}
  - {use: ccv, distinct: true, views: [scale]}
  - {use: cub, distinct: true, views: [scale]}
  - {use: landuse, distinct: true, views: [scale]}
  - {use: leaves, distinct: true, views: [scale]}
  - {use: mfeat, distinct: true, views: [scale]}
  - {use: msrc, distinct: true, views: [scale]}
  - {use: orl, distinct: true, views: [scale]}
  - {use: pie, distinct: true, views: [scale]}
  - {use: prokaryotic, distinct: true, views: [{use: scale, params: {scale: views}}]}
  - {use: protein-fold, distinct: true, views: [scale]}
  - {use: scene15, distinct: true, views: [scale]}
  - {use: wikipedia, distinct: true, views: [scale]}
  - {use: hancock, distinct: true, views: [scale]}
  - {use: ibd, distinct: true, views: [scale]}
  - {use: tcga-breast, distinct: true, views: [scale]}
  - use: cll
    distinct: true
    views: &imputed [{use: transform, params: {transformer: sklearn.impute.SimpleImputer}}, scale]
  - {use: patch-seq, distinct: true, views: *imputed}
  - {use: extrasensory, params: {per_group: 400}, distinct: true, views: *imputed}
learners:
  # The views concatenated, or ignored.
  - use: svm
    name: svm-no-bias
    params: {kernel: rbf, bias: false}
    grid: &joined {gamma: [scale, 0.1], c: [1, 3, 15, 100]}
  - {use: svm, params: &rbf {kernel: rbf}, grid: *joined}
  - {use: svm, name: svm-neighbor-fill, params: *rbf, grid: *joined, fill: neighbors}
  - {use: med, params: *rbf, grid: {gamma: [scale, 0.1], c: [1.5, 3, 8, 32]}}
  - {use: logistic, grid: {c: [0.3, 1, 2, 4, 10, 30, 100, 1000]}}
  - {use: naive-bayes, grid: {smoothing: [10, 3, 1, 0.3, 0.1, 0.03, 0.01, 0.001]}}
  - use: sklearn
    name: forest
    params: {n_estimators: 300}
    grid:
      estimator: [sklearn.ensemble.ExtraTreesClassifier, sklearn.ensemble.RandomForestClassifier]
      max_features: [sqrt, 0.15]
  - use: sklearn
    name: boosted-trees
    params: {estimator: lightgbm.LGBMClassifier, n_estimators: 200, max_bin: 63, n_jobs: 1, verbose: -1}
    grid: {num_leaves: [4, 16], colsample_bytree: [0.03, 0.2], min_child_samples: [3, 15]}
  - majority
  # One view, a fusion of views, or a common space.
  - {use: best-view, params: {scale: none, c: 10}}
  - {use: late-fusion, grid: {c: [1, 10, 30, 100], fusion: [mean, stacking]}}
  - {use: cca, params: {c: 3}, grid: {components: [16, 64], ridge: [1, 0.1, 0.01, 0.001]}}
  - {use: mvda, params: {scale: none}, grid: {ridge: [100, 30, 10, 3, 1, 0.3, 0.1, 0.01]}}
  # A kernel for each view, summed.
  - {use: mean-kernel-svm, params: *rbf, grid: &apart {gamma: [scale, 0.3], c: [1, 3, 10, 30]}}
  - {use: alignment-mkl, params: *rbf, grid: *apart}
  - {use: lp-mkl, params: *rbf, grid: {p: [4, 1.333], c: [0.5, 1, 3, 10]}}
  - {use: easymkl, params: *rbf, grid: {gamma: [scale, 0.3], ridge: [0.8, 0.5, 0.2, 0.05]}}
  # Kernels and linear models of each view and of all, stacked. It has nothing to tune.
  - {use: kernel-stack, params: {scale: none}}
  # Coupled margins.
  - {use: amvmed, params: *rbf, grid: {gamma: [scale, 0.3], c: [1.5, 3, 8, 32]}}
  - {use: mvmed, params: *rbf, grid: {gamma: [scale, 0.3], c: [3, 8, 32, 128]}}
  - {use: smvmed, params: *rbf, grid: {gamma: [scale, 0.3], c: [3, 10], agreement: [0.1, 0.5]}}
  - {use: svm-2k, params: *rbf, grid: {gamma: [scale, 0.3], c: [2, 10], d: [0.01, 0.1]}}
  - {use: psvm-2v, params: {kernel: rbf, d: 0.1}, grid: {gamma: [scale, 0.3], c: [0.3, 2, 10, 50]}}
  # Trees for each view.
  - {use: rfsvm, params: {trees: 300}, grid: {c: [0.5, 5]}}
  - {use: mumbo, grid: {depth: [2, 4, 8, 12, 20]}}
  # Multi-omics.
  - {use: staplr, params: {scale: none, folds: 5}, grid: {}}  # It chooses its own penalties.
  - use: cooperative
    params: {scale: none}
    grid: {agreement: [0, 0.1], lasso: [0.05, 0.015, 0.005, 0.001]}
  - use: diablo
    params: {scale: none}
    grid: {components: [null, 30], agreement: [0.1, 1], fusion: [mean, vote]}
  # Deep.
  - use: mlp
    params: {scale: none, view_dropout: 0.3}
    grid: {fusion: [intermediate, late], learning_rate: [0.002, 0.006]}
  - use: tmc
    params: {scale: none, epochs: 100, learning_rate: 0.03}
    grid: {hidden: [0, 128], pseudo_view: [false, true]}  # With the pseudo-view it is ETMC.
  - use: ecml
    params: &short {scale: none, epochs: 100}
    grid: {hidden: [0, 128], learning_rate: [0.01, 0.1]}
  - use: ccml
    params: &network {scale: none, epochs: 100, hidden: 128, batch_size: 200}
    grid: &rates {learning_rate: [0.003, 0.015]}
  - {use: tmnr, params: *network, grid: *rates}
  - {use: tuned, params: *network, grid: *rates}
  - {use: etf, params: {<<: *network, epochs: 35}, grid: *rates}  # in each of three stages
  - use: fuml
    params: {epochs: 100, hidden: 128, layers: 1, batch_size: 200, learning_rate: 0.01}
    grid: {scale: [none, standard]}
  - {use: cpm-nets, params: *short, grid: {c: [1, 10]}}
  - use: deep-cca
    params: {scale: none, epochs: 40, components: 64, c: 0.1}
    grid: {ridge: [0.0001, 0.003, 0.1, 3]}
compare: {baseline: svm-no-bias}
