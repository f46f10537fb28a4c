# The benchmark of clustering: 17 real data sets, complete and with half of the rows incomplete.
name: benchmark-clustering
task: clustering
notes:
  - >-
    The baseline, spectral clustering of the concatenated views, was named before any result of
    this benchmark was seen. It was known to do well on six of these data sets.
  - >-
    No clusterer is tuned: each has one setting for all data, and is told the number of classes.
  - >-
    All are given the same views. Sparse ones get tf-idf weights, dense ones are standardised, and
    every row has length 1 in each.
  - >-
    mflvc is left out. At its authors' size one fit on mfeat takes over twice the time limit, and a
    network that was cut down to fit the budget would not stand for theirs.
protocol:
  split: {use: subsample, params: {repeats: 10}}
  timeout: 600
  metrics: [ari, nmi, accuracy]
datasets:
  - use: 3sources
    distinct: true
    views: &sparse
      - &incomplete {use: missing-views, params: {per: row}, sweep: {rate: [0, 0.5]}}
      - use: transform
        params: {transformer: sklearn.feature_extraction.text.TfidfTransformer}
  - {use: bbc, distinct: true, views: *sparse}
  - {use: bbcsport, distinct: true, views: *sparse}
  - {use: movies, distinct: true, views: *sparse}
  - {use: newsgroups, distinct: true, views: *sparse}
  - {use: reuters, distinct: true, views: *sparse}
  - {use: web-page-words, distinct: true, views: *sparse}
  - use: cub
    distinct: true
    views: &dense [*incomplete, {use: scale, params: {scale: spherical}}]
  - {use: landuse, distinct: true, views: *dense}
  - {use: leaves, distinct: true, views: *dense}
  - {use: mfeat, distinct: true, views: *dense}
  - {use: msrc, distinct: true, views: *dense}
  - {use: orl, distinct: true, views: *dense}
  - {use: pie, distinct: true, views: *dense}
  - {use: prokaryotic, distinct: true, views: *dense}
  - {use: protein-fold, distinct: true, views: *dense}
  - {use: tcga-breast, distinct: true, views: *dense}
learners:
  - {use: spectral, params: &given {scale: none}}
  - {use: kmeans, params: *given}
  - {use: random, params: *given}
  - {use: best-view, params: *given}
  - {use: mean-graph, params: *given}
  - {use: mean-kernel, params: *given}
  - {use: coreg-spectral, params: *given}
  - {use: cotrain-spectral, params: *given}
  - {use: snf, params: *given}
  - {use: simple-mkkm, params: *given}
  - {use: etlmsc, params: *given}
  - {use: awp, params: *given}
  - {use: gmc, params: *given}
  - {use: lmvsc, params: *given}
  - {use: ee-imvc, params: *given}
compare: {baseline: spectral}
