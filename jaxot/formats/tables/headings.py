"""What a heading says of its column. Many are also names of constraints, so it is only a clue."""

import enum
import functools
import re


class Word(enum.Enum):
    """Each value is a pattern for a heading in lower case, with spaces for `.`, `_` and `-`."""

    INPUT = r"inputs?( forms?)?|in|urs?|uf|underlying( forms?| representations?)?"
    OUTPUT = r"(outputs?|surface|overt)( forms?| representations?)?|out|srs?|forms?|responses?"
    CANDIDATE = r"candidates?|cands?"
    HIDDEN = r"(hidden|full)( structures?| forms?| representations?)?|hr|parses?|structures?"
    LOSER = r"losers?|rivals?"
    PAIR = r"(w|winner) ?[~/] ?(l|loser)|winner loser( pairs?)?"
    WINNER = r"winners?|optimal|optimum|optima|attested"
    WEIGHT = r"\[weights?\]|(lexicon|input) weights?"
    INPUT_FREQUENCY = r"(tab|tableau|input|ur|word|lexeme) ?(freq\w*|prob\w*|counts?|n)"
    FREQUENCY = (
        r"((obs|observed|target|raw|token|type|corpus|relative|output) ?)?"
        r"(freq|freqs|frequency|frequencies|prob|probs|probability|probabilities|counts?)"
        r"|tokens|observed|(obs|observed|target) ?(p|n|%)|p ?\(?obs\)?|percent(age)?|proportion"
    )
    LANGUAGE = r"languages?|lang|dialects?"
    PREDICTION = r"(pred|predicted|predictions?|expected|model|fitted)\b.*|p ?\(?pred\)?"
    PERHAPS_FREQUENCY = r"p|n|f|%|obs|weight"
    PERHAPS_WINNER = r"opt|win|wins|☞"
    PERHAPS_SCORE = r"h|harmony|e ?\^? ?\(? ?h\)?|exp ?\(? ?h\)?|z|penalty|score|error|total|sum"
    REMARK = r"notes?|remarks?|comments?|gloss(es)?|meaning|source"
    NUMBERING = r"\w* ?#|id|no|nr|number|row|index|trial|tableau|subject|participant|speaker"


FORMS = frozenset({Word.INPUT, Word.OUTPUT, Word.CANDIDATE})
NAMING = frozenset(Word) - {Word.PERHAPS_SCORE, Word.NUMBERING, Word.LANGUAGE, Word.REMARK}
"""The words that mark a row as a header."""


@functools.lru_cache(maxsize=1024)
def word_for(heading: str) -> Word | None:
    plain = re.sub(r"[._\s-]+", " ", heading.casefold()).strip(" :")
    return next((word for word in Word if re.fullmatch(word.value, plain)), None)
