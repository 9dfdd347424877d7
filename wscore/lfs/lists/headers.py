"""Which column of a rule table plays which role, going by its name in a dozen languages."""

import re
from collections.abc import Sequence

from wscore.corpus.columns import name_words
from wscore.corpus.tokens import fold


def _names(text: str) -> tuple[str, ...]:
    return tuple(fold(name).replace("_", " ") for name in text.split())


# Each role's names, from the most to the least telling.
_ROLES = {
    "pattern": _names(
        """pattern patterns keyword key_word kw phrase term word trigger seed cue query expression
        muster stichwort schlagwort schlüsselwort suchbegriff begriff wort ausdruck
        motif mot_clé mot_cle mot terme patrón patron palabra_clave palabra término padrão
        palavra_chave palavra termo parola_chiave parola termine patroon trefwoord woord wzorzec
        słowo_kluczowe słowo anahtar_kelime kelime шаблон ключевое_слово слово фраза
        模式 パターン 패턴 النمط الكلمة كلمة"""
    ),
    "keywords": _names(
        """keywords key_words keyword_s phrases terms words triggers seeds cues synonyms
        stichwörter stichworte schlagwörter schlüsselwörter suchbegriffe begriffe wörter
        mots_clés mots_cles mots termes palabras_clave palabras_claves palabras términos
        palavras_chave palavras termos parole_chiave parole trefwoorden woorden słowa_kluczowe
        anahtar_kelimeler kelimeler ключевые_слова слова 关键词 关键字 關鍵詞 關鍵字 词 词语
        キーワード 単語 키워드 단어 الكلمات_المفتاحية الكلمات كلمات"""
    ),
    "regex": _names("regex regexp regular_expression"),
    "rule": _names("rule rules regel règle regla regra regola kural правило 规则 ルール 규칙 text"),
    "label": _names(
        """label labels class category vote target sentiment polarity tag intent topic emotion
        classes categories klasse kategorie etikett stimmung thema classe catégorie categorie
        étiquette etiquette clase categoría categoria etiqueta rótulo etichetta klasa kategoria
        etykieta sınıf etiket kategori класс категория метка 类别 標籤 标签 類別 分类 分類
        ラベル クラス カテゴリ カテゴリー 라벨 레이블 분류 클래스 الفئة فئة التصنيف تصنيف"""
    ),
    "exceptions": _names(
        "exclude excludes exclusions exclude_keywords except exceptions unless ausnahmen sauf 排除"
    ),
    "name": _names("name lf_name rule_name lf nom nombre nome naam название 名称 名前"),
    "enabled": _names("enabled enable active on use aktiv actif activo ativo attivo 启用"),
    **{role: (role,) for role in ("column", "confidence", "numbering", "renamed")},
}
PATTERN_ROLES = ("pattern", "keywords", "regex", "rule")


def header_roles(cells: Sequence[str], needs_label: bool = True) -> dict[str, int]:
    """The position of each role, or nothing if the cells are not a rule table's header.

    >>> header_roles(["Klasse", "Notiz", "Stichwörter"])
    {'keywords': 2, 'label': 0}
    """
    names = list(map(_name, cells))
    roles = {
        role: found[0]
        for role, aliases in _ROLES.items()
        if (found := [names.index(alias) for alias in aliases if alias in names])
    }
    # Failing a plain name, one such as "Search term" or "class_name" will do.
    for role in ("pattern", "keywords", "label") if roles else ():
        is_missing = roles.keys().isdisjoint(["label"] if role == "label" else PATTERN_ROLES)
        pairs = ((at, name.split()) for at, name in enumerate(names) if at not in roles.values())
        near = [at for at, words in pairs if len(words) == 2 and set(words) & set(_ROLES[role])]
        if is_missing and near:
            roles[role] = near[0]
    if "label" not in roles and {"name", "keywords"} <= roles.keys() and needs_label:
        roles["label"] = roles.pop("name")
    if roles.keys() & {"pattern", "keywords", "regex"}:
        roles.pop("rule", None)
    has_rules = not roles.keys().isdisjoint(PATTERN_ROLES)
    return roles if has_rules and ("label" in roles or not needs_label) else {}


def names_label_column(cell: str) -> bool:
    """Whether a cell is a usual name for the column of classes."""
    return _name(cell) in _ROLES["label"]


def columns_like(cells: Sequence[str], at: int) -> list[int]:
    """The other columns that are named as that one is, as "Keyword 2" is beside "Keyword 1"."""
    name = _name(cells[at])
    return [other for other, cell in enumerate(cells) if other != at and _name(cell) == name]


def _name(cell: str) -> str:
    """A column's name in plain words, without a number at its end."""
    return re.sub(r" ?[0-9]+$", "", fold(" ".join(name_words(cell[:40]))))
