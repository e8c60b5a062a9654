import bz2
import json
from collections import Counter
from xml.sax.saxutils import escape

import pytest

from spacy_fgner.errors import InputError
from spacy_fgner.knowledge.entry import article_entry
from spacy_fgner.knowledge.sources import read_entries

GLOSSARY = [("Ada Quill", "poet, Welsh, of the sea"), ("Zoë", "band")]


def read(tmp_path, content, name="source.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_entries([tmp_path / name], **options))


def defined(entries):
    return [(entry.title, entry.definition) for entry in entries]


@pytest.mark.parametrize(
    "content",
    [
        'name,type,description\nAda Quill,poet,"Welsh, of the sea"\nZoë,band,\n',
        "\ufeffName;Type;Description\r\nAda Quill;poet;Welsh, of the sea\r\n;;\r\nZoë;band;",
        "My names\n\nDefinition\tTERM\tCategory\n"
        "Welsh, of the sea\t Ada Quill \tpoet\n\tZoë\tband\n",
        'sep=,\n"name", "type", "description"\nAda Quill, poet, "Welsh,\nof the sea"\nZoë, band\n',
        "id|name|description\n1|Ada Quill|poet, Welsh, of the sea\n"
        "id|name|description\n2|Zoë|band\n",
    ],
)
def test_a_glossary_reads_the_same_however_it_was_saved(tmp_path, content):
    assert defined(read(tmp_path, content)) == GLOSSARY


def test_json_lines_hold_glossary_lines_and_articles(tmp_path):
    objects = [
        {"name": "Ada Quill", "type": ["poet"], "description": "Welsh, of the sea"},
        {"Name": "Zoë", "type": "band", "description": None, "aliases": ["Zed", "Z3"]},
        {"id": 3, "title": "Orm", "text": "Orm\n\nOrm is a river. It is long."},
    ]
    entries = read(tmp_path, "\n".join(map(json.dumps, objects)), "source.txt")
    assert defined(entries) == [*GLOSSARY, ("Orm", "river")]
    assert [entry.aliases for entry in entries] == [[], ["Zed", "Z3"], []]


def test_another_encoding_is_named(tmp_path):
    content = "name,type\nZoë,band\n".encode("latin-1")
    assert defined(read(tmp_path, content, encoding="latin-1")) == GLOSSARY[1:]
    with pytest.raises(InputError, match="line 2.*--encoding"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "content, message",
    [
        ("Ada,poet\nBob,band\n", "line 1: no header"),
        ("name,type\nAda,poet\nBob,rock, and roll\n", "line 3: 3 columns"),
        ("name,type\nAda;poet\n", "line 2: 1 columns"),
        ("name,type\n,poet\n", "line 2: the name is empty"),
        ('name,type\n"Ada,poet\nBob,band\n', "line 2: a quotation mark"),
        ("name,type\n", "holds no entries"),
        ('{"name": "A", "type": "b"}\n{"name": "B"}\n', "line 2: needs the key"),
        ('{"name": "A", "type": {"b": 1}}\n', "line 1: the type must be"),
        ('<doc title="A">\nA is b.\n<doc title="B">\n</doc>\n', "line 1: this <doc> is never"),
        ("<mediawiki>\n<page>\n<title>A", "line 3: not valid XML"),
        ('<?xml version="1.0"?>\n<rss/>', "not a MediaWiki dump"),
    ],
)
def test_bad_sources_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=f"source.txt.*{message}"):
        read(tmp_path, content, "source.txt")


def test_extracted_articles(tmp_path):
    content = (
        '<doc id="1" url="u" title="Q&amp;A">\nQ&amp;A\n\n'
        'Q&amp;A is a <a href="g">game</a>.\n</doc>\n'
        '<doc id="2" url="u" title="Orm">\nOrm\n\nOrm may refer to:\n</doc>\n'
        '<doc id="3" url="u" title="Void">\nVoid\n\n</doc>\n'
    )
    counts = Counter()
    entries = read(tmp_path, bz2.compress(content.encode()), "wiki_00.bz2", counts=counts)
    assert defined(entries) == [("Q&A", "game")]
    assert counts["empty"] == 2


def test_redirects_become_aliases_across_the_parts_of_a_dump(tmp_path):
    def page(title, *texts, ns=0, target=None):
        redirect = f'<redirect title="{target}"/>' if target else ""
        revisions = "".join(f"<revision><text>{escape(text)}</text></revision>" for text in texts)
        return f"<page><title>{title}</title><ns>{ns}</ns>{redirect}{revisions}</page>"

    wikitext = (
        "{{Infobox|a={{b|c}}}}\n[[Bild:o.jpg|thumb|The [[bank]]]]\n<!-- note -->"
        "The '''Orm''' ({{IPA|orm}}) is a [[Stream|river]] in [[Wales]].<ref>Atlas</ref> It floods."
        "\n== History ==\nOld."
    )
    parts = [
        page("River Orm", target="Orm") + page("Talk:Orm", "Orm is a topic.", ns=1),
        page("Orm", "Orm is a draft.", wikitext) + page("Afon Orm", target="Orm"),
    ]
    start = '<mediawiki xmlns="urn:x"><siteinfo><namespace key="6">Bild</namespace></siteinfo>'
    for number, part in enumerate(parts):
        (tmp_path / f"{number}.xml").write_text(f"{start}{part}</mediawiki>")
    (entry,) = read_entries([tmp_path])
    assert entry.text == "The Orm () is a river in Wales. It floods."
    assert (entry.definition, entry.aliases) == ("river in Wales", ["Afon Orm", "River Orm"])


@pytest.mark.parametrize(
    "title, text, definition",
    [
        ("Al Roe", 'Dr. Alan J. "Al" Roe (born (c.) 1950) was an actor. He left.', "actor"),
        ("Hop (song)", '"Hop" is a song by St. Elm.', "song by St. Elm"),
        ("Roe", "Roe led the choir. Roe was a tenor.", "Roe led the choir"),
        ("Orm", "Small town that is old", "Small town that is old"),
        ("青河", "青河（旧称清河）是一条河流。它很长。", "一条河流"),
    ],
)
def test_the_definition_is_what_the_first_sentence_says_of_its_subject(title, text, definition):
    assert article_entry(title, text).definition == definition


@pytest.mark.parametrize("opener", ["<a ", "{{a|[[b|<ref>"])
def test_a_lead_ends_where_markup_is_left_open_without_end(tmp_path, opener):
    text = escape(f"Orm is a river.\n{opener * 3000}")
    page = f"<mediawiki><page><title>Orm</title><revision><text>{text}</text></revision></page>"
    (entry,) = read(tmp_path, f"{page}</mediawiki>", "dump.xml")
    assert entry.definition == "river" and len(entry.text) < 500
