"""English and Russian word lists, used to distinguish a change of meaning from a change of wording."""

import re

from rolegen.core.cache import cached
from rolegen.prose.patterns import words

# A mark is a token that replaces all words with one logical function: NOT replaces "never", "no" and "нельзя".
# UPPER and LOWER replace the words for an upper or a lower bound, such as "at most" and "at least".
NOT, MUST, SHOULD, MAY, UPPER, LOWER = "<not>", "<must>", "<should>", "<may>", "<upper>", "<lower>"

# Stop words, which are ignored: articles, auxiliaries, prepositions and very general verbs.
STOP_WORDS = words(
    """a an the this that these those it its they their them you your we our is are be been being was were am do
    does did has have had having will would get gets got to of in on at by for from with within into inside as
    and then also so than there here which who please just still all every each any always both whole entire
    make makes sure ensure ensures stay stays remain remains keep keeps kept left leave leaves come comes go goes
    ship ships contain contains include includes carry carries via through using use uses used per own s about
    и а но же ли бы в во на с со к ко по из от у о об для это этот эта эти то тот все всех вся весь каждый каждая
    каждое каждую каждой каждого любой любая любые всегда есть быть был была было будет является ты вы мы свой
    своя свои имеет имеют иметь содержит содержат остается остаются чем что через"""
)
_WORDS_BY_MARK = {
    NOT: """not no never none nothing nobody neither nor without cannot avoid avoids forbidden prohibited banned
        disallowed не нет ни без никогда нельзя запрещено запрещены запрещается избегай отсутствуют""",
    MUST: """must shall required mandatory need needs
        должен должна должно должны обязан обязательно необходимо нужно надо""",
    SHOULD: "should ought recommended preferably ideally следует желательно рекомендуется стоит",
    MAY: "may can might could optional optionally allowed permitted можно может могут можешь допускается разрешено",
}
# The mark for each word of negation, obligation or permission.
MARKS = {word: mark for mark, listed in _WORDS_BY_MARK.items() for word in listed.split()}
_WORDS_BY_BOUND = {
    UPPER: """most max maximum under below less fewer shorter smaller lower faster up within < <= ≤
        менее меньше ниже короче максимум до быстрее""",
    LOWER: """least min minimum over above more greater longer larger higher exceed exceeds exceeding slower > >= ≥
        более больше выше длиннее минимум свыше превышает превышать дольше""",
}
# The mark for each word that makes a number a limit. It applies only near a number: "under 5 ms", but not "under src".
BOUNDS = {word: bound for bound, listed in _WORDS_BY_BOUND.items() for word in listed.split()}
# Words that change the cases to which a statement applies.
LIMITERS = words("only unless except some most or только кроме некоторые или")
# Words that start a reason, an example or a cross-reference.
ASIDES = words("because since e.g i.e see потому например см")

# The words for 0 to 19, and for 20 to 100 in steps of ten. "|" separates one value from the next.
_SMALL_NUMBERS = (
    "zero ноль|one single один одна одно одного одной|two twice два две двух|three три трех|four четыре четырех|"
    "five пять пяти|six шесть шести|seven семь семи|eight восемь восьми|nine девять девяти|ten десять десяти|"
    "eleven|twelve двенадцать|thirteen|fourteen|fifteen пятнадцать|sixteen|seventeen|eighteen|nineteen"
)
_TENS = (
    "twenty двадцать двадцати|thirty тридцать тридцати|forty сорок сорока|fifty пятьдесят пятидесяти|"
    "sixty шестьдесят|seventy семьдесят|eighty восемьдесят|ninety девяносто|hundred сто ста"
)
# The value of each number word.
NUMBERS = {word: value for value, listed in enumerate(_SMALL_NUMBERS.split("|")) for word in listed.split()}
NUMBERS |= {word: 10 * tens for tens, listed in enumerate(_TENS.split("|"), start=2) for word in listed.split()}

_WORDS_BY_UNIT = {
    ("%", 1): "% percent pct процент процента процентов",
    ("ms", 1): "ms msec millisecond milliseconds мс миллисекунд",
    ("ms", 1000): "s sec secs second seconds сек секунд секунды секунда",
    ("ms", 60_000): "min mins minute minutes мин минут минуты минута",
    ("ms", 3_600_000): "h hr hrs hour hours час часа часов",
    ("ms", 86_400_000): "day days день дня дней",
    ("ms", 604_800_000): "week weeks неделя недели недель",
    ("bytes", 1): "byte bytes байт",
    ("bytes", 1000): "kb kib kilobyte kilobytes кб килобайт",
    ("bytes", 10**6): "mb mib megabyte megabytes мб мегабайт",
    ("bytes", 10**9): "gb gib gigabyte gigabytes гб гигабайт",
}
# The base unit and the multiplier for each unit word: "seconds" is ("ms", 1000).
UNITS = {word: unit for unit, listed in _WORDS_BY_UNIT.items() for word in listed.split()}

# Groups of words, separated by "|" or a line break. A word can be in several groups.
_SYNONYMS = """
earlier previous prior former|или либо
check verify confirm validate inspect examine review assert test|run ran execute invoke launch call perform trigger
pass succeed green successful clean|fail break broken red|remove delete drop erase strip eliminate discard purge clear
add insert append introduce create write written wrote provide supply give given make made generate produce define
change modify edit alter update touch adjust revise amend|fix repair correct resolve address mend solve
document describe record note explain mention list name state entry cover capture specify declare cite reference
show shown display print output emit present surface render expose reveal report|start begin boot
finish complete end done|stop halt abort terminate|error failure fault|bug defect issue problem
grow increase rise gain expand|shrink decrease reduce|big large huge
small tiny little short brief concise minimal compact|fast quick rapid|folder directory dir
function method routine procedure|parameter argument arg param option flag|doc docs documentation manual guide
config configuration setting|repo repository project codebase|db database|dependency dep package library
secret credential|pr mr|ticket task issue|test spec|route endpoint|new added fresh|public exported|private internal
skip ignore omit bypass|ask request call query|return reply respond response answer yield|need require demand
allow permit let accept|prevent block reject refuse deny|get fetch retrieve obtain load read|send sent submit post
save store persist hold held put place locate live reside sit belong|build built compile|deploy release publish
before prior ahead|after following once|when whenever if|bump raise increment increase|raise throw thrown
match follow agree conform obey respect adhere comply satisfy meet met|select choose pick|find found locate detect
handle process manage|message text string|color colour|behavior behaviour|license licence|limit cap bound restrict
empty blank clean fresh|old legacy outdated obsolete stale|appear occur present exist land leak reach end
accompany attach|rollback revert undo|unique distinct|root underlying real actual|unused dead
clear descriptive meaningful readable helpful|approve approval sign|take took last finish complete
work function operate|mock stub fake|pin lock freeze|sanitize sanitise escape|image picture|environment env
log logging|change diff patch|changes modifications edits|code source|point item|line row|mark label tag|serve deliver
wrap enclose|split divide|проверять проверить проверь убедись валидировать валидируются
запускать запусти выполнять выполни прогони|проходят проходить успешны зеленые|удалять удали убирать убери
изменения правки изменять менять править
описаны описать документированы задокументированы отражены указаны записаны перечислены|функция метод|ошибка сбой
папка каталог директория|логи журнал журналы|попадают пишутся выводятся оказываются записываются|задача тикет
исправлять исправь чинить|добавлять добавь создавать создай пиши напиши|перед до|когда если|занимает длится
использовать применять используй|хранятся лежат находятся хранить держать|новый добавленный|обновлен обновить актуален
"""
# An inflectional ending after at least three letters: "-ed", "-ing", "-ations"; "-ами", "-ого", "-ы".
_EN_ENDING = re.compile(r"(?<=\w{3})(?:ie[sd]|ations?|ing|ed|es|(?<!s)s|ly|e|y)$")
_RU_ENDING = re.compile(r"(?<=\w{3})(?:[ая]ми|[ое](?:го|му)|[аяыи][хм]|[ое][вм]|[аеиоуыэюяйь]+)$")
_RU_STEM_LETTERS = 5
# A stem that is no longer than this is too short to be shortened further, or to be matched as a prefix.
_SHORT_STEM_LETTERS = 3


def stem(word: str) -> str:
    """Return a rough stem of a lower-case word: "tests", "tested" and "testing" all give "test"."""
    if not word.isascii():
        return _RU_ENDING.sub("", word)[:_RU_STEM_LETTERS]
    # A word can have up to three endings, as "supposedly" has.
    result = _EN_ENDING.sub("", _EN_ENDING.sub("", _EN_ENDING.sub("", word)))
    ends_in_double_letter = len(result) > _SHORT_STEM_LETTERS and result[-1] == result[-2]
    return result[:-1] if ends_in_double_letter else result


def are_synonyms(first: str, second: str) -> bool:
    """Return whether two stems are listed as synonyms, or one starts with the other ("config" and "configur")."""
    short, long = sorted((first, second), key=len)
    is_same_word = len(short) > _SHORT_STEM_LETTERS and long.startswith(short)
    groups = _groups_by_stem()
    return is_same_word or not groups.get(first, set()).isdisjoint(groups.get(second, ()))


def common_form(key: str) -> str:
    """Return a value that is the same for a stem and most of its synonyms."""
    groups = _groups_by_stem().get(key)
    return f"<group {max(groups)}>" if groups else key


@cached
def _groups_by_stem() -> dict[str, set[int]]:
    """Return, for each stem in `_SYNONYMS`, the indexes of the groups that contain it."""
    groups: dict[str, set[int]] = {}
    for index, group in enumerate(re.split(r"[|\n]", _SYNONYMS)):
        for word in group.split():
            groups.setdefault(stem(word), set()).add(index)
    return groups
