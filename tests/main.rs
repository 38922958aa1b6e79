//! End-to-end tests, through the binary and the public library. `tests/games/` holds the small games that they play.

mod end_to_end {
    mod balance;
    mod builtin_games;
    mod card_logic;
    mod cards;
    mod catalogs;
    mod commands;
    mod diagnostics;
    mod environment;
    mod false_passes;
    mod fuzzed;
    mod graph;
    mod inspect;
    mod library;
    mod limits;
    mod lsp;
    mod manual;
    mod mistakes;
    mod mutation;
    mod new;
    mod play;
    mod print;
    mod random_play;
    mod records;
    mod shards;
    mod simulate;
    mod smoke;
    mod stored;
    mod support;
    mod table;
    mod verdicts;
    mod watch;
}
