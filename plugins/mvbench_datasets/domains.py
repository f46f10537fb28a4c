"""The field that each named data set comes from."""

_MEMBERS = {
    "text": """3sources acm ads bbc bbcsport citeseer cora movies newsgroups readability reuters
        universities web-page web-page-words wikipedia""",
    "images": "ccv cub hancock landuse leaves mfeat msrc ocr orl pendigits pie scene15",
    "biology": """brain-age cite-seq cll diabetes gdsc ibd infant-age labor mice patch-seq
        prokaryotic protein-fold rosmap snare-seq tcga-breast""",
    "sensors and chemistry": """beijing-air corn extrasensory ionosphere ionosphere-authors
        soil-carbon soil-ph tablets""",
}
DOMAINS = {name: domain for domain, names in _MEMBERS.items() for name in names.split()}
