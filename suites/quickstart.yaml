# One learner of each family on the two shipped data sets. It needs no download, and takes seconds.
name: quickstart
protocol:
  split: {use: random, params: {train: 0.2, repeats: 5}}
  max_unlabeled: 200
datasets:
  - use: ionosphere
    views: [{use: random-feature, params: {views: 2}}]
  - use: mfeat
    sample: 500
    views: [{use: transform, params: {transformer: sklearn.preprocessing.StandardScaler}}]
learners:
  - {use: svm, params: {kernel: rbf}, grid: {c: [1, 10]}}
  - {use: mvmed, params: {kernel: rbf}, grid: {c: [4, 32]}}
  - {use: corls, params: {kernel: rbf}, grid: {}}
  - {use: co-training, params: {rounds: 10}, grid: {}}
compare: {baseline: svm}
