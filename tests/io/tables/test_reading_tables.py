import bz2
import gzip
import lzma

import numpy as np
import openpyxl
import pytest

from mvbench import InputError
from mvbench.io.tables.reading import read_table

NAMES = ("größe", "count", "label")
BODY = [["1.5", "1200", "tea leaf"], ["-0.25", "3", "café"], ["2.125", "45000", "tea leaf"]] * 2
CLEAN = "\n".join(",".join(row) for row in [NAMES, *BODY]) + "\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "t.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


def assert_is_the_clean_table(table, names=NAMES):
    assert table.names == names
    assert table.numbers(0)[0].tolist() == [1.5, -0.25, 2.125] * 2
    assert table.numbers(1)[0].tolist() == [1200, 3, 45000] * 2
    assert table.cells[:, 2].tolist() == [row[2] for row in BODY]


SAVED = {
    "clean": CLEAN,
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "thousands points": SEMICOLONS.replace("1200", "1.200").replace("45000", "45.000"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("45000", '"45,000"'),
    "minus sign": CLEAN.replace("-", "−"),
    "spaces": CLEAN.replace(",", " , "),
    "title": f"Samples, spring 2020\n\n{CLEAN}",
    "padded title": f"Samples,,\n,,\n{CLEAN},,\n",
    "export details": f"Rows,6\nSource,lab\n{CLEAN}",
    "separator line": f"sep=;\n{SEMICOLONS}",
    "units": CLEAN.replace("label\n", "label\ncm,cm,\n"),
    "group names": f"size,size,class\n{CLEAN}",
    "comment header": f"# {CLEAN}",
    "comments as wide as the table": f"#Size,How many,Kind\n#NUMBER,NUMBER,STRING\n#1,1,1\n{CLEAN}",
    "title above comments": f"Samples\n\n#Size,How many,Kind\n#1,1,1\n{CLEAN}",
    "many comments": "# made by; hand; in; 2020\n" * 100 + CLEAN,
    "comments above a comment header": f"# made by hand\n# {CLEAN}",
    "comment among the rows": CLEAN.replace("café\n", "café\n# second batch\n", 1),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "total": f"{CLEAN}Total,92406,\n",
    "footnote": f"{CLEAN}\nSource: our own lab\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(read, way):
    assert_is_the_clean_table(read(SAVED[way]))


def test_a_first_line_of_data_is_not_taken_for_a_header(read):
    assert_is_the_clean_table(read(CLEAN.partition("\n")[2]), names=None)
    assert_is_the_clean_table(read(SEMICOLONS.partition("\n")[2]), names=None)
    assert len(read("?,?,a\n1,2,a\n3,4,b\n5,6,b\n")) == 4
    assert len(read("1,2,rare\n1,2,a\n3,4,b\n5,6,b\n")) == 4
    assert len(read("0 1 2\n1 1 0\n2 0 1\n")) == 3
    assert len(read("cat\ndog\ncat\ndog\n")) == 4
    assert len(read("ann\nbob\ncy\n")) == 3
    assert len(read("ann\n#bob\nname\ncy\ndi\n")) == 5
    assert len(read("1,2,3,4,5\n2,2,1,5,4\n1,2,3,4,5\n")) == 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n0.5,0.1,1\n0.2,0.3,0\n", ("0", "1", "2")),
        ("0,1,2,0\n0.5,0.1,3,1\n0.2,0.3,2,0\n", ("0", "1", "2", "0")),
        ("0,1,0\n0.5,0.1,1\n0.2,0.3,0\n", ("0", "1", "0")),
        ("0,1,0\n1,0,1.5\n1,1,0.5\n", None),
        (",17,12\n12,0.5,1\n17,1,0.5\n", ("", "17", "12")),
        ("s1,a fine film\ns2,dull\ns3,far too long\n", None),
        ("review\na fine film\nfar too long\nnot for me\n", ("review",)),
        ('"x" "y"\n"s1" "a" "c"\n"s2" "b" "c"\n"s3" "a" "d"\n', ("", "x", "y")),
        (",0,1\n0,5,7\n1,3,2\n", ("", "0", "1")),
        ("400,410,420,label\n1,5,3,a\n2,1,1,b\n", ("400", "410", "420", "label")),
        ("400,410,kind\n1,5,0\n2,1,1\n", ("400", "410", "kind")),
        ("#id,label\ns1,a\ns2,b\ns3,a\n", ("id", "label")),
        ("#,x,label\n#1,0.5,a\n#2,0.7,b\n", ("#", "x", "label")),
        ("id\nann\nbob\n", ("id",)),
        ("who,kind\nann smith,x\nbob,y\ncy,y\n", ("who", "kind")),
        ('"x" "y"\n"1" 0.5 2\n"2" 0.7 3\n', ("", "x", "y")),
        ("label\ncat\ndog\ncat\n", ("label",)),
        ("species\ncat\ndog\ncat\ndog\n", ("species",)),
        ("colour,kind\nred,a\nblue,b\nred,b\n", ("colour", "kind")),
    ],
)
def test_headers_of_other_shapes_are_found(read, text, names):
    assert read(text).names == names


@pytest.mark.parametrize("header", ["", "a,b,c,d,label\n"])
def test_a_first_row_that_is_mostly_empty_is_data(read, header):
    table = read(header + "7,,,,x\n" + "1,2,3,4,x\n5,6,7,8,y\n" * 3)
    assert (table.numbers(0)[0].tolist(), table.notes) == ([7, 1, 5, 1, 5, 1, 5], ())


@pytest.mark.parametrize(("last", "rows"), [("average,9,1", 7), ("Average,2.0,15", 6)])
def test_a_last_row_named_average_is_left_out_only_if_it_holds_the_means(read, last, rows):
    assert len(read("grade,a,b\n" + "good,1,10\npoor,3,20\n" * 3 + last)) == rows


def test_gaps_and_text_are_told_apart_with_their_place(read):
    table = read("Title\nx,y\n1,0\n\n?,0\nNA,0\n,0\nca. 3,0\n1_2,0\n5,0\n6,0\n7,0\n8,0\n")
    values, is_text = table.numbers(0)
    assert np.isnan(values).tolist()[:7] == [False, True, True, True, True, True, False]
    assert np.flatnonzero(is_text).tolist() == [4, 5]
    assert table.place(4, 0) == "t.csv, row 8, column 'x'"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b,c\n", "no rows of data"),
        (CLEAN + "1.5,12", "row 8: 2 values where the other rows have 3"),
        (CLEAN + ",,,note", "row 8: 4 values where the other rows have 3"),
        (CLEAN + "1.5,,,note", "row 8: 4 values where the other rows have 3"),
        (CLEAN.replace("3,café", "3,4,café", 1), "row 3: 4 values"),
        (bytes(range(256)) * 9, "not a text file"),
        ('x,text\n1,a\n2,"open\n3,c\n4,"d"\n5,e\n', "row 3.*quote left open"),
        ('x,text\n1,a\n2,b\n3,"open\n4,d\n', "row 4.*quote left open"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged"),
    ],
)
def test_a_broken_file_gets_a_message(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_given_encoding_is_used_and_held_to(read):
    text = "x,label\n1,да\n2,нет\n3,да\n"
    assert read(text.encode("cp1251"), encoding="cp1251").cells[1, 1] == "нет"
    assert read(text.encode("utf-8-sig"), encoding="utf-8").names == ("x", "label")
    with pytest.raises(InputError, match="row 5: not utf-8"):
        read(text.encode() + b"4,th\xe9\n", encoding="utf-8")
    with pytest.raises(InputError, match="'ansii' is not the name of an encoding"):
        read(text, encoding="ansii")


def test_an_ambiguous_comma_is_not_guessed(read):
    with pytest.raises(InputError, match=r"row 2, column 'a': '1,234' may mean 1\.234 or 1234"):
        read("a\tb\n1,234\t1\n5,678\t2\n").numbers(0)


def test_formulas_without_saved_values_are_refused_where_they_are_needed(tmp_path):
    book = openpyxl.Workbook()
    rows = [[n, f"=A{n + 2}*2", None] for n in range(5)]
    for row in [["a", "twice", "gaps"], *rows]:
        book.active.append(row)
    book.active["C3"].number_format = "0.00"
    book.save(path := tmp_path / "t.xlsx")
    table = read_table(path)
    assert table.numbers(0)[0].tolist() == [0, 1, 2, 3, 4]
    assert np.isnan(table.numbers(2)[0]).all()
    with pytest.raises(InputError, match="row 2, column 'twice': a formula with no saved value"):
        table.numbers(1)


def test_a_workbook_is_read_from_the_sheet_with_the_data(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet("Data")
    for row in [[], ["Samples"], NAMES, *([float(a), int(b), c] for a, b, c in BODY)]:
        sheet.append([None, *row])
    book.save(path := tmp_path / "t.xlsx")
    assert_is_the_clean_table(read_table(path))
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="Name one with 'sheet'"):
        read_table(path)
    assert_is_the_clean_table(read_table(path, sheet="data"))
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


@pytest.mark.parametrize("word", ["café", "犬", "✓", "<meta charset=windows-1252> café"])
@pytest.mark.parametrize("rows", [3, 500])
def test_utf_8_is_utf_8_whatever_the_cells_say(read, word, rows):
    mention = "<meta charset=windows-1252>"
    table = read(f"x,text\n1,{mention}\n" + "2,plain words\n" * rows + f"3,{word}\n" * 3)
    assert (table.cells[-1, 1], table.notes) == (word, ())


def test_a_guessed_encoding_gets_a_note(read):
    text = "x,label\n1,да\n2,нет\n3,да\n"
    [note] = read(text.encode("cp1251")).notes
    assert "guess" in note and "'encoding'" in note
    assert not read(text.encode("cp1251"), encoding="cp1251").notes
    assert not read(text.encode("utf-16")).notes
