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
    WINNER = r"winners?|optimal|optimum|optima|attested|grammatical|is (winner|optimal)"
    WEIGHT = r"\[weights?\]|(lexicon|input) weights?"
    INPUT_FREQUENCY = r"(tab|tableau|input|ur|word|lexeme|lemma) ?(freq\w*|prob\w*|counts?|n)"
    FREQUENCY = (
        r"((obs|observed|target|raw|token|type|corpus|relative|output) ?)?"
        r"(freq|freqs|frequency|frequencies|prob|probs|probability|probabilities|counts?)"
        r"( ?\(.*\))?|(n ?)?tokens|(% ?)?observed|(obs|observed|target) ?(p|n|%)|p ?\(?(obs|td)\)?"
        r"|percent(age)?|proportion|occurrences"
    )
    LANGUAGE = r"languages?|lang|dialects?|variety"
    PREDICTION = (
        r"(pred|predicted|predictions?|expected|model|fitted)\b.*"
        r"|p ?\(?(pred|normed|le)\)?|(ln|log) ?\(?p\w*\)?"
    )
    PERHAPS_FREQUENCY = r"p|n|%|obs|weight"
    PERHAPS_WINNER = r"opt|win|wins|correct|☞"
    PERHAPS_SCORE = r"((e|exp) ?\^? ?\(? ?)?(h|harmony)\)?|z|penalty|score|error|total|sum"
    REMARK = r"notes?|remarks?|comments?|gloss(es)?|meaning|source"
    NUMBERING = (
        r"(trial|item|tableau|subject|participant|speaker|row) ?(id|no|number|#)?|unnamed:? [0-9]+"
    )
    PERHAPS_NUMBERING = r"\w* ?#|id|no|nr|number|index|x"


FORMS = frozenset({Word.INPUT, Word.OUTPUT, Word.CANDIDATE})
NAMING = frozenset(Word) - {
    Word.PERHAPS_SCORE,
    Word.NUMBERING,
    Word.PERHAPS_NUMBERING,
    Word.LANGUAGE,
    Word.REMARK,
}
"""The words that mark a row as a header."""


@functools.lru_cache(maxsize=1024)
def word_for(heading: str) -> Word | None:
    plain = re.sub(r"[._\s-]+", " ", heading.casefold()).strip(" :?")
    return next((word for word in Word if re.fullmatch(word.value, plain)), None)
