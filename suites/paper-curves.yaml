# Figure 1 of Sun & Chao 2013: the paper's four learners, from 10% to 90% of the rows for training.
name: paper-curves
notes:
  - >-
    Ionosphere appears twice because the paper's text and its released data differ.
    "ionosphere" follows the text: the second view is 24 principal components of the features,
    fitted on the training rows. "ionosphere-authors" uses the authors' file, whose second
    view contains the label, so that its higher scores say nothing about the learners.
seed: 0
protocol:
  split:
    use: random
    params: {train: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9], repeats: 10}
  tune: half-test
  metrics: [accuracy]
datasets:
  - web-page
  - use: ionosphere
    views: [{use: pca-split, params: {components: 24}}]
  - ionosphere-authors
  - {use: ads, sample: 600}
learners:
  - {name: MED1, use: med, views: [0], grid: {c: {log2: [-5, 5]}}}
  - {name: MED2, use: med, views: [1], grid: {c: {log2: [-5, 5]}}}
  - name: SVM-2K
    use: svm-2k
    grid: {c: {log2: [-5, 5]}, d: {log2: [-5, 5]}, rule: [mean, 0, 1]}
  - name: MVMED
    use: mvmed
    grid: {c: {log2: [-5, 5]}, rule: [mean, 0, 1]}
compare: {baseline: MVMED, alpha: 0.05}
