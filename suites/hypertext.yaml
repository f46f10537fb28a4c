# Figure 6 of Xing's lecture: do links help to classify the pages of a university not seen in training?
name: hypertext
notes:
  - >-
    All three learners see a page's own words. The relational Markov network (RMN) and M3N also label
    linked pages together, and no label of the test university reaches training. This copy of WebKB
    has 877 pages where the lecture's has 1,300. With four splits, the tests have little power.
protocol:
  split: given
  metrics: [error]
datasets: [universities]
learners:
  - {name: SVM, use: multiclass-svm, views: [page], grid: {c: [0.003, 0.01, 0.03, 0.1]}}
  - {name: RMN, use: crf, views: [page], grid: {c: [0.1, 0.3, 1, 3]}}
  - {name: M3N, use: m3n, views: [page], grid: {c: [0.003, 0.01, 0.03, 0.1]}}
compare: {baseline: SVM}
