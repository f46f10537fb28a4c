# Regressors with their default grids on the diabetes data. It needs no download, and takes seconds.
name: regression
task: regression
protocol:
  split: {use: kfold, params: {folds: 5}}
  metrics: [r2, rmse]
datasets: [diabetes]
learners: [mean, ridge, svm, best-view, late-fusion, multiblock-pls, cooperative, kernel-stack]
compare: {baseline: ridge}
