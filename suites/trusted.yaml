# The experiments of a paper on trusted multi-view learning, with tables for a two-column page.
# It needs the extra `deep`. Add your method under `learners`: it is set off wherever it appears.
name: trusted
notes:
  - >-
    The networks have one hidden layer of 128 units and 100 epochs, which is fewer than most of
    their authors use. Each chooses between the same two learning rates.
protocol:
  split: {use: kfold, params: {folds: 3}}
  tune: holdout
  metrics: [accuracy, error-auroc]
  conditions:
    - {use: conflict, params: {noisy: 0.1}, sweep: {share: [0.4]}}
datasets:
  - {use: mfeat, distinct: true}
  - {use: landuse, distinct: true}
  - {use: msrc, distinct: true}
  - {use: cub, distinct: true, label_noise: [0, 0.2, 0.4]}
learners:
  - use: svm
    params: {kernel: rbf, scale: standard}
    grid: {c: [1, 10]}
    calibrate: sigmoid
  - use: tmc
    params: &network {hidden: 128, epochs: 100, batch_size: 100}
    grid: &rates {learning_rate: [0.002, 0.01]}
  - {use: ecml, params: *network, grid: *rates}
  - {use: ccml, params: *network, grid: *rates}
  - {use: tmnr, params: *network, grid: *rates}
  - {use: tuned, params: *network, grid: *rates}
  - {use: fuml, params: {<<: *network, layers: 1}, grid: *rates}
  - use: etf
    params: *network
    grid: *rates
    sweep: {trust: [true, false], pseudo_view: [true, false]}  # The ablation.
compare: {baseline: svm}
report: {width: column}
