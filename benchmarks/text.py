"""What reading a page costs, beside the bare libraries that do the least of it."""

import re
import time

from benchmarks.setup import print_table, shared_data, start_django


def main() -> None:
    start_django(database=False)
    from lemmagen3 import Lemmatizer
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.encoding import bytes_to_str, detect_encoding
    from resiliparse.parse.html import HTMLTree
    from warcio import ArchiveIterator

    from ingest.text.pages import read_page

    lemmatize = Lemmatizer("sl").lemmatize
    pages, bare, ours = 0, 0.0, 0.0
    with shared_data("slovene/gov.warc.gz").open("rb") as stream:
        for record in ArchiveIterator(stream):
            if record.rec_type != "response":
                continue
            body, url = record.content_stream().read(), record.rec_headers["WARC-Target-URI"]
            start = time.process_time()
            text = extract_plain_text(
                HTMLTree.parse(bytes_to_str(body, detect_encoding(body) or "utf-8")), main_content=True
            )
            " ".join(map(lemmatize, re.findall(r"\w+", text.lower())))
            middle = time.process_time()
            read_page(body, url=url, content_type="text/html", language="sl").content.pack()
            pages, bare, ours = pages + 1, bare + middle - start, ours + time.process_time() - middle
    rows = {"Resiliparse and lemmagen3, main text only": bare, "Hramba: all text, language, links, packed": ours}
    print_table(
        ["reading gov.warc.gz", "CPU ms a page", "ratio"],
        [(name, f"{1000 * seconds / pages:.2f}", f"{seconds / bare:.2f}") for name, seconds in rows.items()],
    )


if __name__ == "__main__":
    main()
