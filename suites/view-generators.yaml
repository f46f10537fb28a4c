# Do PCA-split or random-feature views ever beat the undivided features?
name: view-generators
notes:
  - >-
    Each data set's views are scaled as in the suite "study" and joined into one, "original". The
    two-view learners see it beside its principal components ("pca": 95% of the variance, 100 at
    most), or see its columns split at random in two. Each is tested against its single-view form
    on the undivided features, and every learner has 12 grid points.
protocol:
  split: {use: random, params: {train: 0.2, repeats: 10}}
  metrics: [accuracy]
datasets:
  - use: ads
    distinct: true
    sample: 500
    views: &sparse
      - use: transform
        params: {transformer: sklearn.feature_extraction.text.TfidfTransformer}
      - pca-split
      - &halves {use: random-feature, params: {source: original}}
  - {use: bbcsport, distinct: true, sample: 500, views: *sparse}
  - {use: citeseer, distinct: true, sample: 500, views: *sparse}
  - {use: web-page-words, distinct: true, sample: 500, views: *sparse}
  - use: ionosphere
    distinct: true
    views: &dense
      - {use: transform, params: {transformer: sklearn.preprocessing.StandardScaler}}
      - {use: transform, params: {transformer: sklearn.preprocessing.Normalizer}}
      - pca-split
      - *halves
  - {use: mfeat, distinct: true, sample: 500, views: *dense}
  - {use: msrc, distinct: true, views: *dense}
  - {use: scene15, distinct: true, sample: 500, views: *dense}
  - {use: wikipedia, distinct: true, sample: 500, views: *dense}
learners:
  - use: svm
    views: [original]
    grid: {kernel: &kernels [linear, rbf], c: [0.1, 0.3, 1, 3, 10, 100]}
  - use: svm-2k
    sweep: &generated {views: [[original, pca], [random0, random1]]}
    grid: {kernel: *kernels, c: [0.3, 3, 30], d: [0.01, 0.3]}
  - {use: med, views: [original], grid: &entropic {kernel: *kernels, c: [1.5, 2, 4, 8, 32, 128]}}
  - {use: mvmed, sweep: *generated, grid: *entropic}
compare:
  baseline: {svm-2k: svm, mvmed: med}
