"""Each method in the slowest and plainest way. Nothing here uses the package."""

import heapq
import math
import re
import statistics
import unicodedata
from collections import Counter, defaultdict

LAYOUT = "\u00ad\u200e\u200f\u2060\ufeff"


def tokens(text, rule="words"):
    def kind(character):
        category = unicodedata.category(character)
        if character in LAYOUT:
            return "m"
        if category[0] == "Z" or category == "Cc" or character == "\u200b":
            return " "
        if rule == "whitespace" or category[0] in "LN":
            return "d" if character in "0123456789" else "w"
        if category[0] == "M" or character in "\u200c\u200d":
            return "m"
        return "j" if character in "'\u2019_" else "," if character in ".," else " "

    pattern = r"[wd](?:[wdm]|j(?=[wd])|(?<=d),(?=d))*"
    words = (text[m.start() : m.end()] for m in re.finditer(pattern, "".join(map(kind, text))))
    plain = (re.sub(f"[{LAYOUT}]", "", word).replace("\u2019", "'") for word in words)
    return [unicodedata.normalize("NFC", word.lower()) for word in plain]


def ranked(counts):
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def vocabulary(documents, min_count=1):
    counts = Counter(word for document in documents for word in document)
    return {word: count for word, count in ranked(counts) if count >= min_count}


def window_pairs(documents, window):
    """Each word, a context, and the context's offset from it."""
    for document in documents:
        for at, word in enumerate(document):
            for other in range(max(at - window, 0), min(at + window + 1, len(document))):
                if other != at:
                    yield word, document[other], other - at


def counts(documents, known, window, weight=lambda offset: 1):
    pairs = Counter()
    for word, context, offset in window_pairs(documents, window):
        if word in known and context in known and weight(offset):
            pairs[word, context] += weight(offset)
    return pairs


def cooccurrence(documents, known, origins, window):
    pairs = Counter((origin, word) for origin, word, _ in window_pairs(documents, window))
    positions = Counter(origin for origin, _, _ in window_pairs(documents, window))
    total = sum(map(len, documents))

    def coordinate(word, origin):
        if not pairs[origin, word]:
            return 0
        return max(0, math.log2(pairs[origin, word] / positions[origin] / (known[word] / total)))

    return {word: [coordinate(word, origin) for origin in origins] for word in known}


def definition_words(glossary):
    heads = {head for head, _ in glossary}
    return [(head, word) for head, text in glossary for word in text.split() if word in heads]


def distances(glossary, origins, link_length, normalize):
    links = defaultdict(Counter)
    for head, word in definition_words(glossary):
        if head != word:
            links[head][word] += 1
            links[word][head] += 1

    def length(a, b):
        frequency = -math.log(links[a][b] ** 2 / (links[a].total() * links[b].total()))
        return 1 if link_length == "unit" else frequency

    def from_origin(origin):
        settled, queue = {}, [(0, origin)]
        while queue:
            distance, word = heapq.heappop(queue)
            if word not in settled:
                settled[word] = distance
                for other in links[word]:
                    heapq.heappush(queue, (distance + length(word, other), other))
        return settled

    def z_scores(values):
        mean, spread = statistics.fmean(values), statistics.pstdev(values)
        return [(value - mean) / spread if spread > 1e-9 else 0 for value in values]

    reached = list(map(from_origin, origins))
    words = sorted(set().union(*reached))
    columns = [[column.get(word, max(column.values())) for word in words] for column in reached]
    vectors = zip(*(map(z_scores, columns) if normalize else columns), strict=True)
    return dict(zip(words, map(z_scores if normalize else list, vectors), strict=True))


def features(instances, weight="mi", min_word_count=0, min_feature_count=0, min_weight=-100):
    """From counts of (word, tag, relation, context) to each active one's count and weight."""
    words, contexts, relations, in_relation = Counter(), Counter(), Counter(), Counter()
    for (word, tag, relation, context), count in instances.items():
        words[word, tag] += count
        contexts[relation, context] += count
        relations[relation] += count
        in_relation[word, tag, relation] += count
    active = {}
    for (word, tag, relation, context), count in instances.items():
        feature = contexts[relation, context]
        weights = {
            "mi": math.log2(count * words.total() / (words[word, tag] * feature)),
            "lin-mi": math.log2(
                count * relations[relation] / (in_relation[word, tag, relation] * feature)
            ),
            "log-frequency": math.log2(1 + count),
            "probability": count / words[word, tag],
        }
        information = weights["lin-mi" if weight == "lin-mi" else "mi"]
        if (
            words[word, tag] >= min_word_count
            and feature >= min_feature_count
            and information >= min_weight
        ):
            active[word, tag, relation, context] = (count, weights[weight])
    return active


def similarity(x, y, measure):
    shared, both = x.keys() & y.keys(), x.keys() | y.keys()
    if measure == "lin":
        return sum(x[f] + y[f] for f in shared) / (sum(x.values()) + sum(y.values()))
    if measure == "jaccard":
        return sum(min(x[f], y[f]) for f in shared) / sum(
            max(x.get(f, 0), y.get(f, 0)) for f in both
        )
    if measure == "cosine":
        return sum(x[f] * y[f] for f in shared) / math.hypot(*x.values()) / math.hypot(*y.values())
    if measure == "weeds":
        return sum(x[f] for f in shared) / sum(x.values())
    p, q = ({f: count / sum(d.values()) for f, count in d.items()} for d in (x, y))
    middle = {f: (p.get(f, 0) + q.get(f, 0)) / 2 for f in both}
    return 1 - sum(d[f] * math.log2(d[f] / middle[f]) for d in (p, q) for f in d) / 2


def profiles(active, measure="lin"):
    by_word = defaultdict(dict)
    for (word, tag, *feature), (count, weight) in active.items():
        if weight > 0 or measure == "jensen-shannon":
            by_word[word, tag][tuple(feature)] = count if measure == "jensen-shannon" else weight
    return by_word


def all_pairs(profiles, measure):
    return {
        (word, tag): {
            other: similarity(x, y, measure)
            for (other, other_tag), y in profiles.items()
            if other != word and other_tag == tag and x.keys() & y.keys()
        }
        for (word, tag), x in profiles.items()
    }


def relative_feature_focus(profiles, measure, theta):
    focused = {}
    for (word, tag), scores in all_pairs(profiles, measure).items():
        near = {other: score for other, score in scores.items() if score > theta}
        weights = {
            f: sum(s for v, s in near.items() if f in profiles[v, tag]) for f in profiles[word, tag]
        }
        if kept := {feature: weight for feature, weight in weights.items() if weight > 0}:
            focused[word, tag] = kept
    return focused


def join_phrases(document, phrases):
    """A match stands unless one that is listed earlier, or starts earlier, overlaps it."""
    matches = [
        (rank, at, at + len(phrase))
        for rank, phrase in enumerate(phrases)
        for at in range(len(document))
        if document[at : at + len(phrase)] == phrase
    ]
    joined = [[word] for word in document]
    for match in matches:
        _, start, end = match
        if not any(other < match and other[1] < end and start < other[2] for other in matches):
            joined[start:end] = [["_".join(document[start:end])], *[[]] * (end - start - 1)]
    return [word for words in joined for word in words]
