# What does a clusterer gain when its setting is chosen by the labels, as papers often do?
name: oracle
task: clustering
notes:
  - >-
    Each method runs at its default, and as NAME-tuned over a grid that holds the default. There the
    silhouette chooses, or in the oracle the ARI. The grid of kmeans is one of seeds.
protocol:
  split: {use: subsample, params: {repeats: 5}}
  tune: oracle
  metrics: [ari]
datasets:
  - use: 3sources
    distinct: true
    views: &sparse
      - use: transform
        params: {transformer: sklearn.feature_extraction.text.TfidfTransformer}
  - {use: bbcsport, distinct: true, views: *sparse}
  - {use: newsgroups, distinct: true, views: *sparse}
  - {use: cub, distinct: true}
  - {use: msrc, distinct: true}
  - {use: orl, distinct: true}
  - {use: prokaryotic, distinct: true}
  - {use: tcga-breast, distinct: true}
learners:
  - spectral
  - {use: spectral, name: spectral-tuned, grid: {neighbors: [10, 5, 15, 20, 30, 50]}}
  - kmeans
  - {use: kmeans, name: kmeans-tuned, grid: {random_state: [0, 1, 2, 3, 4, 5]}}
  - gmc
  - {use: gmc, name: gmc-tuned, grid: {neighbors: [15, 5, 10, 20, 30, 50]}}
  - lmvsc
  - {use: lmvsc, name: lmvsc-tuned, grid: {anchors: [50, 100], alpha: [1, 0.1, 10]}}
compare:
  baseline: {spectral-tuned: spectral, kmeans-tuned: kmeans, gmc-tuned: gmc, lmvsc-tuned: lmvsc}
