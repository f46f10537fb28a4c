import pytest

from mvbench import InputError
from mvbench.io.score_table import read_scores

SCORES = {"iris": {"SVM": 0.9, "kNN": 0.8}, "wine": {"SVM": 0.7, "kNN": 0.75}, "ads": {"SVM": 0.5}}
LONG = "iris,SVM,0.9\niris,kNN,0.8\nwine,SVM,0.7\nwine,kNN,0.75\nads,SVM,0.5\n"


@pytest.mark.parametrize(
    "text",
    [
        "dataset,SVM,kNN\niris,0.9,0.8\nwine,0.7,0.75\nads,0.5,\n",
        ";SVM;kNN\niris;0,9;0,8\nwine;0,7;0,75\nads;0,5;-\nAverage;0,7;0,775\n",
        ",Name,SVM,kNN\n0,iris,90%,80%\n1,wine,70%,75%\n2,ads,50%,n/a\n",
        "Data set,SVM,kNN\niris,0.9 ± 0.1,0.8 ± 0.2\nwine,0.7 ± 0.1,0.75 ± 0.3\nads,0.5 ± 0.1,\n",
        "Method,iris,wine,ads\nSVM,0.9,0.7,0.5\nkNN,0.8,0.75,\n",
        f"Dataset,Learner,F1\n{LONG}",
        "dataset,learner,score\n" + LONG.replace("ads,SVM,0.5", "ads,SVM,0.25\nADS,svm ,0.75"),
        "dataset,learner,mean,std,metric\n" + LONG.replace("\n", ",0.01,accuracy\n"),
    ],
)
def test_wide_and_long_tables_give_the_same_scores(write, text):
    assert read_scores(write("s.csv", text)).scores == SCORES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset,A,B\nx,1,2\ny,OOM,3\nz,2,3\n", "row 3, column 'A': 'OOM' is not a score"),
        ("dataset,A,a\nx,1,2\n", "two columns are headed 'A'"),
        ("dataset,A,B\nx,1,2\n,2,3\ny,1,2\n", "row 3, column 'dataset': the name is missing"),
        ("dataset,learner,f1,auc\nx,A,1,2\n", "f1, auc. Pick one with --metric"),
        ("dataset,learner,train_size,f1\nx,A,0.1,2\nx,A,0.2,3\n", "several training sizes"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_scores(write("s.csv", text))
