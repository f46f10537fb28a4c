# Who survives a useless view? Each learner with a view of pure noise, against itself without it.
name: noisy-view
notes:
  - >-
    Each data set has two real views, scaled as in the suite "study", and a third of 20 columns of
    Gaussian noise, whose rows also have length 1. Each learner runs without the third and with it.
    The grids are those of "study". mfeat and scene15 are cut to their first two views.
protocol:
  split: {use: random, params: {train: 0.2, repeats: 10}}
  metrics: [accuracy]
datasets:
  - use: ads
    distinct: true
    sample: 500
    views: &sparse
      - &tfidf
        use: transform
        params: {transformer: sklearn.feature_extraction.text.TfidfTransformer}
      - noise
      - &unit {use: transform, params: {transformer: sklearn.preprocessing.Normalizer}}
  - {use: bbcsport, distinct: true, sample: 500, views: *sparse}
  - {use: citeseer, distinct: true, sample: 500, views: *sparse}
  - use: cora
    distinct: true
    sample: 500
    views:
      - {use: columns, params: {views: {citations: 0-2707, words: 2708-4140}}}
      - *tfidf
      - noise
      - *unit
  - {use: web-page-words, distinct: true, sample: 500, views: *sparse}
  - use: wikipedia
    distinct: true
    sample: 500
    views:
      - &standard {use: transform, params: {transformer: sklearn.preprocessing.StandardScaler}}
      - noise
      - *unit
  - use: mfeat
    distinct: true
    sample: 500
    views:
      - {use: columns, params: {views: {fou: 0-75, fac: 76-291}}}
      - *standard
      - noise
      - *unit
  - use: scene15
    distinct: true
    sample: 500
    views:
      - {use: columns, params: {views: {view0: 0-19, view1: 20-78}}}
      - *standard
      - noise
      - *unit
learners:
  - use: svm
    sweep: &with-noise {views: [[0, 1], [0, 1, noise]]}
    grid: {kernel: &kernels [linear, rbf], c: [0.1, 0.3, 1, 3, 10, 100]}
  - use: late-fusion
    sweep: *with-noise
    grid: {c: [1, 10, 100, 1000], fusion: [mean, stacking, vote]}
  - use: easymkl
    sweep: *with-noise
    grid: {kernel: *kernels, ridge: [0.99, 0.9, 0.7, 0.5, 0.1, 0.01]}
  - {use: mvmed, sweep: *with-noise, grid: &entropic {kernel: *kernels, c: [1.5, 2, 4, 8, 32, 128]}}
  - {use: amvmed, sweep: *with-noise, grid: *entropic}
  - {use: svm-2k, sweep: *with-noise, grid: {kernel: *kernels, c: [0.3, 3, 30], d: [0.01, 0.3]}}
compare: {baseline: sweep}
