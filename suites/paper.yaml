# Table 1 of Sun & Chao 2013: MED on each view, SVM-2K and MVMED, with 10% of the rows for training.
name: paper
notes:
  - >-
    Ionosphere has two rows because the paper's text and its released data differ. The row
    "ionosphere" follows the text: the second view is 24 principal components of the features,
    fitted on the training rows. The row "ionosphere-authors" uses the authors' file, whose second
    view contains the label, so that its higher scores say nothing about the learners. The
    published figures stand beside both.
seed: 0
protocol:
  split: {use: random, params: {train: 0.1, repeats: 10}}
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
published:
  source: Sun & Chao 2013, Table 1
  scores:
    web-page:
      {MED1: [77.74, 1.43], MED2: [88.75, 1.90], SVM-2K: [79.68, 5.83], MVMED: [89.85, 2.04]}
    ionosphere: &ionosphere
      {MED1: [82.91, 4.37], MED2: [92.41, 3.87], SVM-2K: [88.88, 14.54], MVMED: [94.56, 3.22]}
    ionosphere-authors: *ionosphere
    ads:
      {MED1: [89.93, 1.53], MED2: [89.56, 1.16], SVM-2K: [83.80, 9.27], MVMED: [90.98, 1.60]}
