"""A change to spaCy's tokenizer, which is saved with the pipeline."""

import re
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer

# spaCy leaves `Jones.[12][13` and `Queen;Metallica` whole, and an entity is made of whole tokens.
_MARKS = r"""[.,!?:"”’]"""
_INFIXES = rf"[][(){{}};|]|(?!(?<=[A-Z])\.){_MARKS}(?={_MARKS}{{0,3}}[\[(])"


def split_at_brackets(nlp: Language) -> None:
    tokenizer: Any = nlp.tokenizer
    if isinstance(tokenizer, Tokenizer):
        usual: Any = tokenizer.infix_finditer
        patterns = [_INFIXES, usual.__self__.pattern] if usual else [_INFIXES]
        tokenizer.infix_finditer = re.compile("|".join(patterns)).finditer
