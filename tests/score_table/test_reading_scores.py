import pytest

from mvbench import InputError
from mvbench.score_table.reading import Choices, read_scores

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
        "dataset,SVM,kNN\niris,0.9(0.1),0.8 (0.2)\nwine,0.7(0.1),0.75 [0.3]\nads,0.5(0.1),\n",
        "dataset,SVM,kNN\niris,**0.9**,0.8†\nwine,0.7,\\textbf{0.75}\nads,$0.5 \\pm 0.1$,\n",
        "dataset,SVM,kNN\niris,0.9(0.1),0.8(0.2)\nwine,0.7,0.75\nads,0.5,\nMean,0.7,0.775\n",
        "Author,Me,\nDate,today,\ndataset,SVM,kNN\n"
        "iris,0.9 ± 0.1,0.8 ± 0.2\nwine,0.7 ± 0.1,0.75 ± 0.3\n"
        "ads,0.5 ± 0.1,\n",
        "Methods \\ Data,iris,wine,ads\nSVM,0.9,0.7,0.5\nkNN,0.8,0.75,\n",
    ],
)
def test_wide_and_long_tables_give_the_same_scores(write, text):
    assert read_scores(write("s.csv", text), Choices()).scores == SCORES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset,A,B\nx,1,2\ny,OOM,3\nz,2,3\n", "row 3, column 'A': 'OOM' is not a score"),
        ("dataset,A,a\nx,1,2\n", "two columns are headed 'A'"),
        ("dataset,A,B\nx,1,2\n,2,3\ny,1,2\n", "row 3, column 'dataset': the name is missing"),
        ("dataset,learner,f1,auc\nx,A,1,2\n", "f1, auc. Pick one with --metric"),
        ("dataset,learner,train_size,f1\nx,A,0.1,2\nx,A,0.2,3\n", "several training sizes"),
        (
            "dataset,method,acc,setting\nx,A,80,clean\nx,B,70,clean\nx,A,55,noisy\nx,B,60,noisy\n",
            "column 'setting'.*--keep setting=clean",
        ),
        ("dataset,noise,A\nx,0.1,0.9\nx,0.2,0.8\ny,0.1,0.7\ny,0.2,0.6\n", "column 'noise'"),
        ("dataset,method,split,acc\nx,A,train,0.9\nx,A,test,0.8\n", "column 'split'"),
        (
            "dataset,method,seed,C,acc\nx,A,1,1,.9\nx,A,2,10,.8\ny,A,3,1,.7\ny,A,4,10,.6\n",
            "column 'C'",
        ),
        ("dataset,A,B\nx,OOM,0.9\ny,OOM,0.8\nz,0.5,0.7\n", "'OOM' is not a score"),
        ("dataset,k,A,B\nx,2,0.9,0.8\ny,7,0.7,0.6\n", "--keep k if it is a learner"),
        ("dataset,A,B,C\nx,90.5,80.5,0.7\ny,85.5,70.5,0.6\n", "'C' holds numbers unlike"),
        ("dataset,A,A std\nx,0.9,0.91\ny,0.8,0.82\n", "'A std' is named like a spread"),
        ("dataset,A,features\nx,0.9,0.91\ny,0.8,0.82\n", "'features' is named like a count"),
        ("dataset,A\nx,0.9\nMean of UCI,0.7\ny,0.8\n", "'Mean of UCI' is named like a summary"),
        ("dataset,A,B\nx,.91,.6\ny,.5,.7\nz,.7,.2\nMoyenne,.703,.5\n", "'Moyenne' equals the mean"),
        ("openml,A,B\n31,90,80\n37,85,70\n", "--datasets openml"),
        ("dataset,A,,B\nx,0.9,0.8,0.7\ny,0.6,0.5,0.4\n", "no heading.*--ignore 2"),
        ("x,0.9,0.8\ny,0.7,0.6\nz,0.5,0.4\n", "first row looks like scores"),
        ("dataset,A acc,A f1\nx,0.9,0.8\ny,0.7,0.6\n", "acc, f1. Pick one with --metric"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_scores(write("s.csv", text), Choices())


TWO = {"x": {"A": 0.9, "B": 0.8}, "y": {"A": 0.5, "B": 0.6}}
ROWS = "dataset,A,B\nx,0.9,0.8\ny,0.5,0.6\n"


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("dataset,n,classes,A,B\nx,100,2,0.9,0.8\ny,200,3,0.5,0.6\n", ["n", "classes"]),
        (
            ROWS + "Average,0.7,0.7\nAverage_Rank,1.5,1.5\nW/T/L,1/0/1,-\nWins,1,1\n",
            ["Average", "Average_Rank", "W/T/L", "Wins"],
        ),
        ("method,x,y,Avg.,Year\nA,.9,.5,.7,1995\nB,.8,.6,.7,2020\n", ["Avg.", "Year"]),
        ("dataset,A,A std,B,B_sd\nx,.9,.01,.8,.02\ny,.5,.01,.6,.02\n", ["A std", "B_sd"]),
        ("dataset,A,std,B,std\nx,.9,.01,.8,.02\ny,.5,.01,.6,.02\n", ["std"]),
        ("dataset,A,B,Mean,Best\nx,.9,.8,.85,.9\ny,.5,.6,.55,.6\n", ["Mean", "Best"]),
        ("dataset,A,B,C,done\nx,.9,.8,,TRUE\ny,.5,.6,,FALSE\n", ["C", "done"]),
        ("dataset,A,A time,B\nx,.9,3.5,.8\ny,.5,4.5,.6\n", ["A time"]),
        ("Kind,Name,A,B\ntext,x,.9,.8\ntext,y,.5,.6\n", ["Kind"]),
        ("dataset,model,acc\nx,A,.9\nx,B,.8\nmean,A,.7\ny,A,.5\ny,B,.6\n", ["mean"]),
    ],
)
def test_what_is_no_learner_or_data_set_is_left_out_by_name(write, text, left_out):
    table = read_scores(write("s.csv", text), Choices())
    assert table.scores == TWO
    assert all(f"'{name}'" in " ".join(table.notes) for name in left_out)


def test_numbered_data_sets_are_no_learner(write):
    table = read_scores(write("s.csv", "task_id,A,B\n101,90,80\n102,89,79\n"), Choices())
    assert table.scores == {"101": {"A": 90, "B": 80}, "102": {"A": 89, "B": 79}}


@pytest.mark.parametrize(
    "name", ["Average", "Max", "All", "Mean Teacher", "SE-Net", "low-rank", "N-grams", "model"]
)
def test_a_learner_with_a_suggestive_name_stays(write, name):
    text = f"dataset,A,B,{name}\nx,0.9,0.8,0.93\ny,0.5,0.6,0.51\n"
    assert read_scores(write("s.csv", text), Choices()).scores["y"][name] == 0.51


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        (",x,y\nA,0.9,0.5\nB,0.8,0.6\n", Choices(learners=["0"])),
        (
            "set,how,got\nx,A,.9\nx,B,.8\ny,A,.5\ny,B,.6\n",
            Choices(datasets=["set"], learners=["how"]),
        ),
        ("dataset,k,A,B\nx,2,.9,.8\nz,3,.1,.2\ny,7,.5,.6\n", Choices(ignore=["K", "z"])),
        ("dataset,k,A,B\nx,1,.9,.8\nx,2,.1,.2\ny,1,.5,.6\ny,2,.3,.4\n", Choices(keep=["k=1"])),
        ("dataset,metric,A,B\nx,f1,.9,.8\nx,auc,.1,.2\ny,f1,.5,.6\n", Choices(metric="F1")),
    ],
)
def test_flags_settle_the_reading(write, text, choices):
    assert read_scores(write("s.csv", text), choices).scores == TWO


def test_keep_overrules_a_name_and_columns_join_into_names(write):
    path = write("s.csv", "method,C,x,rank\nA,1,.9,.8\nA,10,.7,.6\n")
    table = read_scores(path, Choices(learners=["method", "C"], keep=["rank"]))
    assert table.scores == {
        "x": {"A / 1": 0.9, "A / 10": 0.7},
        "rank": {"A / 1": 0.8, "A / 10": 0.6},
    }


@pytest.mark.parametrize(
    "choices", [Choices(ignore=["C"]), Choices(keep=["dataset=C"]), Choices(learners=["C"])]
)
def test_a_flag_that_names_nothing_is_refused(write, choices):
    with pytest.raises(InputError, match=r"has no .*'C'"):
        read_scores(write("s.csv", ROWS), choices)


def test_a_wide_tables_metric_is_known_however_it_was_picked(write):
    path = write("s.csv", "dataset,metric,A,B\nx,error,.1,.2\nx,auc,.9,.8\ny,error,.3,.4\n")
    assert read_scores(path, Choices(keep=["metric=error"])).metric == "error"
    with pytest.raises(InputError, match=r"error, auc\. Pick one with --metric"):
        read_scores(path, Choices())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_table_full_of_symbols_is_read_in_each_encoding(tmp_path, encoding):
    text = "dataset,SVM,kNN\niris,0.9±0.1,0.8±0.2\nwine,0.7±0.1,0.75±0.3\nads,0.5±0.1,\n"
    (tmp_path / "s.csv").write_bytes(text.encode(encoding))
    assert read_scores(tmp_path / "s.csv", Choices()).scores == SCORES
