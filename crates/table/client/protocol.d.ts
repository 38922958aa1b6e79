// What the server sends. These messages are internal, and change with the server that embeds this client.

/** A card is its zone's position in the scene, and its own in that zone. */
type Handle = "game" | { card: [number, number] } | { cell: [number, number] } | { seat: number } | { team: number };
/** The value of a field or a tracker. A list holds symbols. */
type Shown = null | number | boolean | string | string[] | { seat: number };
type Role = "spectator" | "author" | { player: number };
type DeckList = Record<string, number>;
/** The id of one of the game's own, or its cards. */
type Deck = string | DeckList | { cards: DeckList; sideboard: DeckList };

interface Refusal {
  message: string;
  hint: string | null;
  diagnostics?: string[];
}

interface Look {
  colour: string | null;
  icon: string | null;
  image: string | null;
}

interface SymbolLook {
  name?: string;
  icon?: string;
  colour?: string;
}

interface ZoneLook {
  name: string;
  description: string | null;
  layout: "hand" | "row" | "pile" | "trick" | "hidden";
  group_by: string | null;
  total: string | null;
  under: string | null;
  slot_names: string[];
  tints_table: boolean;
  grid: [number, number] | null;
  slots: number | null;
  by_card: boolean;
  newest_first: boolean;
  /** Whether it keeps its place on the table while it is empty. */
  main: boolean;
}

interface TrackerLook {
  name: string;
  description: string | null;
  style: "label" | "bar" | "turned" | "base" | "hidden";
  icon: string | null;
  reduces: string | null;
  full: number | null;
  values_of: string | null;
  values: Record<string, SymbolLook>;
  is_secret: boolean;
  held_by: "seat" | "team" | "game" | null;
  important: boolean;
  is_score: boolean;
  starts_at: Shown;
  always_on: string[];
  points_at: string | null;
}

/** All that stays the same throughout a game. */
interface Layout {
  game: string;
  name: string;
  goal: string | null;
  teams: number | null;
  cooperative: boolean;
  /** Whether its phases make a round, and not a turn. */
  has_deals: boolean;
  languages: string[];
  table: Look;
  card_back: Look;
  zones: Record<string, ZoneLook>;
  fields: Record<string, { name: string; icon: string | null; values: Record<string, SymbolLook> }>;
  trackers: Record<string, TrackerLook>;
  actions: Record<string, { name: string | null; icon: string | null; confirm: boolean | null; at: string | null }>;
  behaviours: Record<string, string>;
  phases: Record<string, { name: string | null; description: string | null }>;
  /** The descriptions of the conditions that end the game, by id. */
  endings: Record<string, string>;
  has_mana: boolean;
}

/** What is printed on a card. */
interface Face {
  name: string;
  text: string | null;
  type: string;
  token: boolean;
  /** The id of its other face. */
  back: string | null;
  behaviours: string[];
  fields: Record<string, Shown>;
  on_face: string[] | null;
  rank_and_suit: [string, string] | null;
  colour: string | null;
  type_colour: string | null;
  colour_by: string | null;
  /** Its values of `colour_by`. */
  emblems: string[];
  icon: string | null;
  image: string | null;
  horizontal: boolean;
}

interface Piece {
  id: string;
  acts_as?: string;
  token?: boolean;
  owner?: number;
  cell?: [number, number];
  slot?: number;
  depth?: number;
  changed?: Record<string, Shown>;
  /** Its rules text, if that shows a value which is not as printed. */
  text?: string;
  /** Added by the page, from the scene's links and lasting effects. */
  marks?: string[];
}

interface Spread {
  id: string;
  holder: Handle;
  count: number;
  in_sight: boolean;
  pieces: Piece[];
  unseen?: Unseen[];
}

/** A card that the viewer does not know, but that has a slot or cell, or that they have been told something of. */
interface Unseen {
  slot: number | null;
  cell: [number, number] | null;
  depth: number | null;
  clues: string[];
}

interface Reading {
  id: string;
  holder: Handle;
  value: Shown;
  /** The ids of the cards that it holds, if the viewer knows them all. */
  cards?: string[];
}

/** An effect that waits on the stack. */
interface Pending {
  card: Handle | null;
  targets: Handle[];
  text: string;
}

interface Lasting {
  host: Handle;
  source: Handle;
  until: "phase" | "turn" | "round" | "next_turn" | "game";
}

interface Scene {
  round: number;
  turn: number;
  phase: string | null;
  active: number;
  deciders: number[];
  eliminated: number[];
  prompt: string | null;
  /** The card whose effect asks the viewer something. */
  asker: Handle | null;
  ending: {
    winners: number[];
    payoffs: number[];
    capped: boolean;
    reason: string;
    sides?: { name: string | null; seats: number[] }[];
  } | null;
  trackers: Reading[];
  zones: Spread[];
  /** The next to resolve comes first. */
  stack: Pending[];
  /** Each card or player that a tracker holds. */
  links: { tracker: string; holder: Handle; held: Handle }[];
  lasting: Lasting[];
}

interface Moved {
  kind: "moved";
  id: string | null;
  card: Handle | null;
  owner: number | null;
  from: number | null;
  to: number | null;
}

interface Added {
  kind: "added";
  tracker: string;
  holder: Handle;
  amount: number;
}

/** Its handles are those of the scene from before. */
type Motion = Moved | Added | { kind: "named"; card: Handle };

interface LogLine {
  kind: "round" | "turn" | "phase" | "move" | "effect" | "end";
  text: string;
  /** The ids of the cards that it names. */
  cards: string[];
}

interface Picture {
  /** When it is given, the log starts afresh. */
  layout: Layout | null;
  scene: Scene;
  /** Those that the page has not been sent since its last layout. */
  faces: Record<string, Face>;
  motions: Motion[];
  log: LogLine[];
}

interface Preview {
  lines: string[];
  motions: Motion[];
}

interface Offer {
  path: number[];
  action: string;
  description: string | null;
  complete: boolean;
  pick: string | null;
  pick_name: string | null;
  /** The game's own question for this pick. */
  prompt: string | null;
  value: Shown;
  handles: Handle[];
  in_set: boolean;
  preview: Preview | null;
}

/** What kind of move an offer is. `outlook.rs` describes each part. */
interface Outlook {
  batch: "play" | "gain" | null;
  chance: "free_card" | "gain" | "attack" | null;
  ends_turn: boolean;
  unspent: [tracker: string, amount: number][];
  destroys: boolean;
  to: number | null;
}

interface Offers {
  list: Offer[];
  /** Of the first few of a decision's first offers. */
  outlooks?: Outlook[];
  left_out: number;
}

interface Sitter {
  name: string;
  bot: string | null;
  present: boolean;
}

interface Frame {
  type: "frame";
  picture: Picture;
  role: Role;
  seat: number | null;
  seats: Sitter[];
  question: number | null;
  offers: Offers | null;
  moves: number;
  pace: number;
  over: boolean;
  failure: string | null;
  notice: string | null;
  may_take_back: boolean;
  may_concede: boolean;
  /** Whether a change of rules has paused the table, and the viewer may let it go on. */
  may_play_on: boolean;
  /** Whether the viewer may have the record, and start the next game. */
  has_record: boolean;
  rematch: string | null;
  has_author: boolean;
  author: {
    reveals: boolean;
    diagnostics: string[];
    has_errors: boolean;
    /** How many moves each line of play has. */
    lines: number[];
    line: number;
    is_trying_an_edit: boolean;
    may_go_back: boolean;
  } | null;
}

interface ReplayFrame {
  picture: Picture;
  seats: Sitter[];
  step: number;
  steps: number;
  diagnostics: string[];
}

interface Place {
  file: string;
  line: number;
  column: number;
  excerpt: string;
}

/** Each thing that a page may ask of its table: what it sends, and the answer. */
interface Asks {
  move: [{ question: number; path: number[] }, null];
  offers: [{ question: number; path: number[] }, Offers | { preview: Preview }];
  language: [{ language: string }, null];
  pace: [{ pace: number }, null];
  rematch: [object, null];
  undo: [object, null];
  take_back: [{ moves: number }, null];
  concede: [object, null];
  play_on: [object, null];
  line: [{ line: number }, null];
  reveal: [{ reveals: boolean }, null];
  why_not: [
    { question: number; path: number[]; target: Handle | null },
    { action: string; reason: string | null; place: Place | null }[],
  ];
  why: [
    { target: Handle },
    {
      name: string;
      base: string;
      value: string;
      modifiers: { change: string; source: string | null; place: Place }[];
    }[],
  ];
}

type ServerMessage =
  | Frame
  | { type: "heartbeat" }
  | { type: "answer"; id: number; answer: unknown }
  | { type: "refusal"; id: number; refusal: Refusal }
  | { type: "closed"; refusal: Refusal; may_retry: boolean };

interface Summary {
  id: string;
  name: string;
  goal: string | null;
  players: number[];
  look: Look;
  /** Whether it is read from the server's disk. */
  own: boolean;
}

interface Param {
  name: string;
  value: number | boolean | string;
  min: number | null;
  max: number | null;
  values: string[] | null;
  description: string | null;
}

interface Details {
  summary: Summary;
  players: number;
  teams: number | null;
  params: Param[];
  decks: { id: string; description: string | null; cards: DeckList }[];
  proposed_decks: (string | DeckList)[];
  has_mana: boolean;
  strengths: { id: string; description: string }[];
  errors: string[];
}

/** What a deck is built from. */
interface CardPool {
  layout: Layout;
  faces: Record<string, Face>;
  order: string[];
  decks: Details["decks"];
  /** The limits on a deck, in sentences. */
  rules: string[];
}

/** A table before its game begins. */
interface Waiting {
  summary: Summary;
  /** Those who are yet to pick a deck. */
  seats: { seat: number; name: string; mine: boolean }[];
  decks: Details["decks"];
}

interface Link {
  role: Role;
  name: string | null;
  token: string;
}

/** Whatever is needed to draw a card. */
interface CardContext {
  layout: Layout;
  faces: Record<string, Face>;
  seats: Sitter[];
}

/** Whatever is needed to draw the table. */
interface Sight extends CardContext {
  scene: Scene;
  /** The viewer's seat. */
  me: number | null;
}
