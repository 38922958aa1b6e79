//! A script prints strings, in which cards are only their ids. The log must know them as cards again to keep them secret.

/// A card whose id a script has had as text.
pub(super) struct Named {
    pub card: usize,
    pub id: String,
    /// Whether the card itself was turned into text. If only its `id` was read, that may have been to compare it.
    pub is_written: bool,
}

/// Words, or else the cards that an id may stand for.
pub(crate) type Piece = (String, Vec<usize>);

/// Cuts a line into words and ids. `source` is the script's own text.
pub(super) fn pieces(line: &str, named: &[Named], source: &str) -> Vec<Piece> {
    let is_word_at = |text: &str, start: usize, word: &str| {
        let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
        !text[..start].ends_with(is_letter) && !text[start + word.len()..].starts_with(is_letter)
    };
    let has_word = |text: &str, word: &str| text.match_indices(word).any(|(start, _)| is_word_at(text, start, word));
    // Hiding a word that the author wrote would itself tell that a hidden card has that id.
    let mut named: Vec<&Named> = named.iter().filter(|one| one.is_written || !has_word(source, &one.id)).collect();
    named.sort_by_key(|one| (std::cmp::Reverse(one.id.len()), &one.id));
    let ids: Vec<(&[&Named], bool)> = (named.chunk_by(|a, b| a.id == b.id))
        .filter(|cards| !cards[0].id.is_empty())
        .map(|cards| (cards, !source.contains(&cards[0].id)))
        .collect();
    let (mut pieces, mut words_from, mut position) = (Vec::new(), 0, 0);
    while position < line.len() {
        let stands_here = |(cards, is_never_written): &&(&[&Named], bool)| {
            line[position..].starts_with(&cards[0].id)
                && (*is_never_written || is_word_at(line, position, &cards[0].id))
        };
        let Some((cards, _)) = ids.iter().find(stands_here) else {
            position = line.ceil_char_boundary(position + 1);
            continue;
        };
        pieces.push((line[words_from..position].to_owned(), Vec::new()));
        pieces.push((String::new(), cards.iter().map(|one| one.card).collect()));
        position += cards[0].id.len();
        words_from = position;
    }
    pieces.push((line[words_from..].to_owned(), Vec::new()));
    pieces
}
