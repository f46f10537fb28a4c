# Clusterers with their defaults on the handwritten digits. It needs no download.
name: clustering
task: clustering
protocol:
  split: {use: subsample, params: {repeats: 10}}
  metrics: [ari, nmi, accuracy, silhouette]
datasets: [mfeat]
learners:
  [random, kmeans, spectral, mean-graph, mean-kernel, coreg-spectral, awp, gmc, lmvsc, ee-imvc]
compare: {baseline: spectral}
