"""Large data sets from phones, air-quality stations and a pen tablet."""

from typing import Any

from mvbench import Citation
from mvbench_datasets.github import Repository
from mvbench_datasets.studies.readers import frame, read_csv, stack, starting
from mvbench_datasets.studies.study import Paths, Study, Tables

_SENSORS = {
    "accelerometer": "raw_acc:",
    "gyroscope": "proc_gyro:",
    "magnetometer": "raw_magnet:",
    "watch": "watch_acceleration:",
    "location": "location",
    "audio": "audio_naive:",
    "phone": "discrete:",
}
_ACTIVITIES = {
    "label:LYING_DOWN": "lying",
    "label:SITTING": "sitting",
    "label:OR_standing": "standing",
    "label:FIX_walking": "walking",
}


def _extrasensory(paths: Paths) -> Tables:
    table = stack(
        read_csv(path).rename(index=f"{person[:8]}-{{}}".format) for person, path in paths.items()
    )
    marks = table[[*_ACTIVITIES, "label:FIX_running", "label:BICYCLING"]] == 1
    labels = marks[marks.sum(axis=1) == 1].idxmax(axis=1).map(_ACTIVITIES).dropna()
    views = {view: starting(table, prefix) for view, prefix in _SENSORS.items()}
    return Tables(views, labels, groups=table.index.to_series().str[:8])


EXTRASENSORY = Study(
    name="extrasensory",
    summary="21,308 minutes of ten people in four activities; seven sensors, often absent.",
    citation=Citation(
        ["Vaizman, Yonatan", "Ellis, Katherine", "Lanckriet, Gert"],
        2017,
        "Recognizing detailed human context in the wild from smartphones and smartwatches",
        "IEEE Pervasive Computing",
        volume="16",
        pages="62-74",
    ),
    files=Repository(
        "shaanchandra/Activity-recognition-from-Sensor-data",
        "88186fc20ece2e7e6253ca638a7d05dce7755421",
    ).files(
        "data/{}.features_labels.csv.gz",
        "extrasensory_{:.8}.csv.gz",
        {
            "00EABED2-271D-49D8-B599-1D4A09240601": (
                "f8a8b59888baface34683ac52da61d5c29e0603962a11a1956d2e5fe85c964e7"
            ),
            "1155FF54-63D3-4AB2-9863-8385D0BD0A13": (
                "d4b22684378f1cb8dd886174032218cf6f74dbfc89890bb253a935828cc514ed"
            ),
            "4E98F91F-4654-42EF-B908-A3389443F2E7": (
                "89afede9416451a31d73ca7eb301447315f752cb0dbc7b4803a4499e8f5ec89c"
            ),
            "7D9BB102-A612-4E2A-8E22-3159752F55D8": (
                "f0c49bb3172b4e0a2048506716be5c3c2e1ebd69adc241f04cbfef93c453d6e0"
            ),
            "A5A30F76-581E-4757-97A2-957553A2C6AA": (
                "73cc674deae719e65788c57c5f4d0774618f487f57ba924d53351e3c4731853d"
            ),
            "CDA3BBF7-6631-45E8-85BA-EEB416B32A3C": (
                "5875693d81825e5ecab5421ec2da70f6a1b1543a8f6da8114b20d950fdce2c7f"
            ),
            "CF722AA9-2533-4E51-9FEB-9EAC84EE9AAC": (
                "c90a8c7a85b207590d908869e02a2b641c391b0ce5532015a7fcfe35a3207456"
            ),
            "E65577C1-8D5D-4F70-AF23-B3ADB9D3DBA3": (
                "58bf60c685e6a525cf6fe95a68bb269634f138ead6ae2ffff565380becce0e22"
            ),
            "ECECC2AB-D32F-4F90-B74C-E12A1C69BBE2": (
                "dfed4676753b06d239f315a0405bc9fdb7fb5bbeab9f561e86b6c5b1bb41ed3f"
            ),
            "F50235E0-DD67-4F2A-B00B-1F31ADA998B9": (
                "7007b817533e04eb99eb0187fc2ad137a466dc3e8c7973983a7e3127b5a57375"
            ),
        },
    ),
    read=_extrasensory,
    notes=(
        "These are the ten smallest of the study's 60 files, so scores are not comparable with "
        "published ones. Only minutes with exactly one activity are kept.",
        "A person's minutes are a time series, and one group. One person has no gyroscope, and one "
        "never lies down. Ten columns of the phone's state are constant.",
    ),
)


def _beijing_air(paths: Paths) -> Tables:
    stations = {name.lower(): read_csv(path, None).set_index("No") for name, path in paths.items()}
    dongsi = stations.pop("dongsi")
    views = {name: table.loc[:, "PM2.5":"O3"] for name, table in stations.items()}
    views["weather"] = dongsi[["TEMP", "PRES", "DEWP", "RAIN", "WSPM"]]
    return Tables(views, dongsi["PM2.5"].dropna(), groups=100 * dongsi["year"] + dongsi["month"])


BEIJING_AIR = Study(
    name="beijing-air",
    summary="hourly PM2.5 at one station over four years; three other stations and the weather.",
    citation=Citation(
        ["Zhang, Shuyi", "Guo, Bin", "Dong, Anlan", "He, Jing", "Xu, Ziping", "Chen, Song Xi"],
        2017,
        "Cautionary tales on air-quality improvement in Beijing",
        "Proceedings of the Royal Society A",
        volume="473",
        pages="20170457",
        doi="10.1098/rspa.2017.0457",
    ),
    files=Repository(
        "Peiris94-dev/Beijing-Multi-Site-Air-Quality-Analysis",
        "0aa46c055fcca7da49ebac9329435ffe674b74c3",
    ).files(
        "PRSA_Data_{}_20130301-20170228.csv",
        "beijing_{}.csv",
        {
            "Changping": "a2e21402a6d95fb7043f87959e6e3dcbecb957aac356a6f8028a85b047c772e7",
            "Huairou": "812dcbe848b3ba2c2d25731064797bff803c46eb0c602156a1fa044df136dc26",
            "Gucheng": "10ae48801ea55869fee56a48b885fb1127859c130551888d71673f34216ba951",
            "Dongsi": "9c0020214425e5ee2a64d42f97a1f632e1d8f6b53ad50edd85a686cc7999f27e",
        },
    ),
    read=_beijing_air,
    continuous=True,
    notes=(
        "The target is PM2.5 at Dongsi in the same hour, and Dongsi's other pollutants are left "
        "out. This task, and the choice of 4 of the 12 stations, are mvbench's own.",
        "Neighbouring hours are alike, so each of the 48 months is a group.",
    ),
)


def _pendigits(paths: Paths) -> Tables:
    def both_parts(name: str) -> Any:
        parts = [read_csv(paths[f"{name}_{part}"], None, header=None) for part in ("train", "test")]
        return stack([parts[0].assign(fold="train"), parts[1].assign(fold="test")], renumber=True)

    views = {
        view: frame(both_parts(name).drop(columns="fold").to_numpy())
        for view, name in (("stroke", "dyn"), ("bitmap", "sta16"))
    }
    labels = both_parts("label")
    return Tables(
        views, labels[0] % 10, folds=labels["fold"]
    )  # The files write 10 for the digit 0.


PENDIGITS = Study(
    name="pendigits",
    summary="10,992 handwritten digits; eight points of the pen's stroke, and a 16 x 16 bitmap.",
    citation="Alimoglu & Alpaydin (1997). Pen-based recognition of handwritten digits, as mirrored "
    "at https://github.com/bschlief/pendigits",
    files=Repository("bschlief/pendigits", "3f59924cbf248a0cfb2ba093da6111e8a62bf46d").files(
        "pendigits_{}.csv",
        "pendigits_{}.csv",
        {
            "dyn_train": "b778bdc57a2542c84996c54cf43139c6a652aa97dd1b5015ce89d40caea90a28",
            "dyn_test": "5f4e6fed0c6db84ba517afdf1dbef62849c0c8a4e99bfbb5212d3f4f81673730",
            "sta16_train": "1c2fed18b3c63df2be1c391a82f2041f5ccf3603c4cee8beeb8303c8f5283dc1",
            "sta16_test": "b0dd63ccb284c6f115f6c2f8f591d3b30790a337743aa6ae343d3a123d4caf71",
            "label_train": "6a94a2ab1cb33a0579f689ef27a36a38846bc3fde87df1a23ccb6ffad6414048",
            "label_test": "1916b7252565f84c459045397077c3fd492d52e467afc1831f3d01356360b10e",
        },
    ),
    read=_pendigits,
    notes=(
        "The bitmap is drawn from the stroke's points, so one view determines the other.",
        "The writers are not named, so random splits mix them. The folds train (30 writers) and "
        "test (14 others) keep them apart.",
    ),
)

STUDIES = (EXTRASENSORY, BEIJING_AIR, PENDIGITS)
