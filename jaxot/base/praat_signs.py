"""Praat's backslash escapes, as the signs that they stand for."""

import re

_SIGNS = {
    entry[:2]: entry[-1]
    for entry in r"""
!d¡ "l“ "p″ "r” '1ˈ '2ˌ '^◌́ 'a' 'p′ +-± +v◌̟ --– ->→ -^◌̄ -m− -v◌̠ ..⋯ .3∴ .c·
.fˑ /d∕ 0^◌̊ 0v◌̥ 3v◌̹ 9+ע 9-ʢ 9eʕ :-÷ :^◌̈ :fː :v◌̤ <-← <<« <=⇐ <>↔ <_≤ =/≠ =3≡
=>⇒ =~≅ >>» >_≥ ?+א ?-ʡ ?d¿ ?gʔ A"Ä A'Á A;Ą A^Â A`À AeÆ AlΑ AoÅ At∀ A~Ã B+ב
BeΒ C%ץ C'Ć C+צ C,Ç C<Č CiΧ D+ד D-Đ D<Ď DeΔ Dv◌̻ E"Ë E'É E;Ę E<Ě E^Ê E`È EpΕ
Er∃ EtΗ FIﬁ FLﬂ FiΦ G+ג G<Ǧ G^ʛ GaΓ H+ה I"Ï I'Í I^Î I`Ì IoΙ J+י K%ך K+כ KaΚ
L+ל L/Ł LaΛ Lp£ M%ם M+מ MuΜ N%ן N'Ń N+נ N<Ň N^◌̆ NuΝ Nv◌̪ N~Ñ O"Ö O'Ó O.ʘ O/Ø
O:Ő O^Ô O`Ò Oeɶ OmΩ OnΟ O|∅ O~Õ P%ף P+פ PiΠ PsΨ Q+ק R+ר R<Ř RoΡ S'Ś S+ס S<Š
SS§ SiΣ T(◌̘ T)◌̙ T+ת T<Ť TM™ T^◌̝ TaΤ TeΘ ThÞ Tt⊥ Tv◌̞ U"Ü U'Ú U:Ű U^Û U`Ù UoŮ
UpΥ Uv◌̺ V+ו Vr√ W+ש X+ח XiΞ Y"Ÿ Y'Ý Y+ט Y=¥ Z!Ż Z'Ź Z+ז Z<Ž ZeΖ [f[ ]f] ^#⇑
^9ˁ ^?ˀ ^Gᶭ ^Hʱ ^Mᵚ ^Nᵑ ^Yᶣ ^^◌̂ ^fᶠ ^gˠ ^hʰ ^jʲ ^lˡ ^mᵐ ^nⁿ ^sˢ ^wʷ ^xˣ ^yʸ
^|↑ _#⇓ _u‿ _|↓ `^◌̀ a"ä a'á a;ą a^â a_ª a`à abɒ aeæ alα an∧ aoå apʼ asɑ atɐ
ayɒ a~ã b^ɓ bcʙ beβ bfβ bs\ bu• c'ć c,ç c/¢ c<č c=⊂ cE◌ֵ ccɕ cfχ ciχ cl♣ cn◌̚
co© ctɔ cu¤ cv◌̜ d-đ d.ɖ d<ď d^ɗ dd∂ deδ dg° dhð di♦ dq◌ּ e"ë e'é e-ɘ e;ę e<ě
e=∈ e^ê e`è efɛ epε eq⇔ erɜ etη eu€ f.ɽ f2ϕ f5❀ fdƒ ffɸ fhɾ fiφ g<ǧ g^ɠ gaγ
gcɢ gfɣ gsɡ h-ħ hI◌ִ hO◌ֹ h^ɦ hcʜ he♥ hjɧ hr˞ hsʊ htɥ i"ï i'í i-ɨ i^î i`ì icɪ
idɿ in∫ ioι irʅ j-ɟ j^ʄ jcʝ kaκ kbɞ l-ɬ l.ɭ l/ł laλ lcʟ li◌͡ lzɮ l~ɫ mjɱ mlɰ
mtɯ muμ n'ń n.ɳ n<ň ncɴ ngŋ ni∩ njɲ no¬ nuν nv◌̯ n~ñ o"ö o'ó o+⊕ o-ɵ o/ø o2ϖ
o:ő o^ô o_º o`ò oc∝ oeœ omω onο oo∞ or∨ ox⊗ o~õ pA◌ַ pf☞ piπ psψ qA◌ָ qU◌ֻ r.ɻ
r<ř rcʀ re® rhɤ riʁ rlɺ roρ rtɹ s'ś s.ʂ s2ς s<š sE◌ֶ sUוּ shʃ siσ sp♠ srɚ ssß
su∑ swə t.ʈ t2ϑ t<ť tSʧ taτ teθ tfθ thþ tm™ tsʦ u"ü u'ú u-ʉ u:ű u^û u`ù un_
uoů upυ uu∪ vOוֹ v^◌̌ vsʋ vtʌ wtʍ x^◌̽ xiξ xx× y"ÿ y'ý ycʏ ytʎ z!ż z'ź z.ʐ z<ž
zcʑ zeζ zhʒ |-ǂ |1ǀ |2ǁ |f| |v◌̩ ||¶ ~<◌̴ ~^◌̃ ~v◌̰ ~~≈
""".split()  # noqa: SIM905
}
"""Each entry is the two characters after the backslash, and then the sign."""
_ESCAPE = re.compile(r"\\(?:s\{(?P<small>[^{}]*)\}|(?P<name>..))")
_SURE_ESCAPE = re.compile(r"""\\->|(?<![BGHIJKLMNORUX3?!|=:@<>hjlprsvxz-])\\[aeiou]['`"^~]""")


def is_escaped(text: str) -> bool:
    """Whether it has an arrow or an accent of Praat's. X-SAMPA and LaTeX have backslashes too."""
    return "\\" in text and bool(_SURE_ESCAPE.search(text))


def with_signs(text: str) -> str:
    """Small letters, which Praat's names use as small capitals, become lower case."""

    def sign(escape: re.Match[str]) -> str:
        if escape["small"] is not None:
            return with_signs(escape["small"]).lower()
        return _SIGNS.get(escape["name"], escape[0])

    return _ESCAPE.sub(sign, text)
